package runner_test

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"

	"dlxbench/internal/judge"

	amqp "github.com/rabbitmq/amqp091-go"
	"go.uber.org/goleak"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

func TestMain(m *testing.M) {
	code := brokertest.Main(m)
	if err := goleak.Find(); err != nil && code == 0 {
		println(err.Error())
		code = 1
	}
	os.Exit(code)
}

func plan(t testing.TB, text string, set ...string) *scenarios.Plan {
	t.Helper()
	file, err := scenarios.Parse("test.yaml", []byte("name: test\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	plans, err := file.Plans(scenarios.Options{Set: set, Nodes: 3, AllowExec: true})
	if err != nil {
		t.Fatal(err)
	}
	return plans[0]
}

func optionsFor(t testing.TB, cluster *broker.Cluster) runner.Options {
	options := optionsAt(t, cluster.URLs())
	options.Nodes = cluster
	return options
}

func sharedOptions(t testing.TB) runner.Options { return optionsAt(t, brokertest.URLs(t)) }

func optionsAt(t testing.TB, urls []string) (options runner.Options) {
	t.Helper()
	for _, url := range urls {
		endpoint, err := runner.ParseEndpoint(url)
		if err != nil {
			t.Fatal(err)
		}
		options.Endpoints = append(options.Endpoints, endpoint)
	}
	return options
}

// play runs a scenario on the shared broker.
func play(t testing.TB, text string, set ...string) *result.Run {
	t.Helper()
	return playWith(t.Context(), t, plan(t, text, set...), sharedOptions(t))
}

// playWith runs a plan, judges it, and checks that its ledger adds up.
func playWith(ctx context.Context, t testing.TB, p *scenarios.Plan, options runner.Options) *result.Run {
	t.Helper()
	run, err := runner.Run(ctx, p, options)
	if err != nil {
		t.Fatal(err)
	}
	judge.Run(run)
	checkLedger(t, run)
	return run
}

// checkLedger sets the ledger against what publishers and handlers counted apart from it.
func checkLedger(t testing.TB, run *result.Run) {
	t.Helper()
	var copies, processed int64
	for _, flow := range run.Flows {
		if flow.Move == result.MovePublish {
			copies += flow.Count * int64(max(len(flow.To), 1))
		}
	}
	for _, sample := range run.Series {
		processed += sample.Processed
	}
	// A group's success on a copy of poison is in the series only, and the last attempts may end after it.
	m := run.Messages
	if m.Published != copies || len(run.Consumers) == 1 && (m.Processed < processed || m.Processed != run.Consumers[0].Good.Processed) {
		t.Fatalf("%d copies were sent and %d processed, and the ledger has %+v", copies, processed, m)
	}
}

// verdict is the run's, but for what a busy machine does to rates.
func verdict(run *result.Run) result.Verdict {
	excused := *run
	excused.Allow = append([]string{result.RateNotReached, result.BacklogGrowing}, run.Allow...)
	judge.Run(&excused)
	return excused.Verdict
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

// bystander is another client of a broker.
func bystander(t testing.TB, cluster *broker.Cluster) *amqp.Channel {
	t.Helper()
	connection, err := amqp.Dial(cluster.URLs()[0])
	must(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	channel, err := connection.Channel()
	must(t, err)
	return channel
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ctl(t testing.TB, cluster *broker.Cluster, arguments ...string) string {
	t.Helper()
	out, err := cluster.Ctl(t.Context(), arguments...)
	must(t, err)
	return strings.TrimSpace(out)
}

// brokerName finds the broker's name for a queue of a run under way. Give the queue a name that no other test uses.
func brokerName(t testing.TB, cluster *broker.Cluster, queue string) string {
	t.Helper()
	name := regexp.MustCompile(`(?m)^dlxbench\.\w+\.` + regexp.QuoteMeta(queue) + `$`).FindString(ctl(t, cluster, "list_queues", "-s", "name"))
	if name == "" {
		t.Fatalf("the broker has no queue %s", queue)
	}
	return name
}

// at calls do when a run enters a phase.
func at(phase result.Phase, do func()) func(result.Progress) {
	done := false
	return func(p result.Progress) {
		if p.Phase == phase && !done {
			done = true
			do()
		}
	}
}
