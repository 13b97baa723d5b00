package runner_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

func bundledPlans(t *testing.T, name string, options scenarios.Options) []*scenarios.Plan {
	t.Helper()
	source, err := scenarios.Source(name)
	must(t, err)
	file, err := scenarios.Parse(name, source)
	must(t, err)
	options.Nodes = file.Nodes
	plans, err := file.Plans(options)
	must(t, err)
	return plans
}

func playBundled(t *testing.T, options runner.Options, name, variant string, scale float64, findings string) *result.Run {
	t.Helper()
	plans := bundledPlans(t, name, scenarios.Options{Variants: []string{variant}, TimeScale: scale})
	if findings != "unbounded-retry" { // the others end by themselves, however busy the machine is
		plans[0].Drain += time.Minute
	}
	run := playWith(t.Context(), t, plans[0], options)
	equal(t, "the findings", patternFindings(run), findings)
	return run
}

// patternFindings are a run's finding codes, sorted, without those that tell of rates or of a busy machine.
func patternFindings(run *result.Run) string {
	var codes []string
	for _, finding := range run.Findings {
		if !slices.Contains([]string{"dlq-growing", "backlog-growing", "rate-not-reached", "harness-saturated"}, finding.Code) {
			codes = append(codes, finding.Code)
		}
	}
	slices.Sort(codes)
	return strings.Join(slices.Compact(codes), " ")
}

func parksAllPoison(t *testing.T, run *result.Run) {
	t.Helper()
	m, poison := run.Messages, run.Poison.Messages
	equal(t, "the ledger", m, result.Ledger{Published: m.Published, Processed: m.Published - poison, Parked: poison})
	equal(t, "attempts at poison", run.Poison.MaxAttempts, 4)
	equal(t, "the verdict", verdict(run), result.Pass)
}

func neverParks(t *testing.T, run *result.Run) {
	t.Helper()
	m, poison := run.Messages, run.Poison.Messages
	equal(t, "the ledger", m, result.Ledger{Published: m.Published, Processed: m.Published - poison, Pending: poison})
	if run.Poison.MaxAttempts <= 4 {
		t.Errorf("poison had %d attempts, want more than the 4 that were meant", run.Poison.MaxAttempts)
	}
}

func losesEveryFailure(t *testing.T, run *result.Run) {
	t.Helper()
	m, failed := run.Messages, run.Deliveries.Failed
	equal(t, "the ledger", m, result.Ledger{Published: m.Published, Processed: m.Published - failed, Lost: failed})
	equal(t, "attempts at poison", run.Poison.MaxAttempts, 1)
	equal(t, "the verdict", verdict(run), result.Fail)
}

func TestTutorialPatternsShowTheirFaultsAndTheirFixesPark(t *testing.T) {
	t.Parallel()
	// These runs mostly wait, so all go at once; t.Parallel would allow one for each core.
	var runs sync.WaitGroup
	defer runs.Wait()
	for _, c := range []struct {
		scenario, variant string
		scale             float64
		outcome           func(*testing.T, *result.Run)
		findings          string
	}{
		{"direct-dlx-retry", "as-written", 40, neverParks, "unbounded-retry"},
		{"direct-dlx-retry", "fixed", 40, parksAllPoison, ""},
		{"fanout-dlx", "retry", 40, parksAllPoison, ""},
		{"fanout-dlx", "ladder", 40, parksAllPoison, ""},
		{"wait-queue", "as-written", 150, losesEveryFailure, "messages-lost missing-exchange"},
		{"wait-queue", "exchange-declared", 200, neverParks, "unbounded-retry"},
		{"wait-queue", "fixed", 150, parksAllPoison, ""},
		{"delay-exchange", "as-written", 150, losesEveryFailure, "messages-lost unroutable"},
		{"delay-exchange", "fixed", 150, parksAllPoison, ""},
	} {
		runs.Go(func() {
			t.Run(c.scenario+"/"+c.variant, func(t *testing.T) {
				run := playBundled(t, sharedOptions(t), c.scenario, c.variant, c.scale, c.findings)
				if run.Poison.Messages == 0 {
					t.Fatal("the run met no poison")
				}
				c.outcome(t, run)
			})
		})
	}
}

func TestSummingCopiedXDeathParksOnlyBeforeRabbitMQ4(t *testing.T) {
	t.Parallel()
	var runs sync.WaitGroup
	defer runs.Wait()
	for _, c := range []struct {
		version  string
		outcome  func(*testing.T, *result.Run)
		findings string
	}{
		{"3.13.7", parksAllPoison, ""},
		{"4.2.5", neverParks, "unbounded-retry"},
	} {
		runs.Go(func() {
			t.Run(c.version, func(t *testing.T) {
				run := playBundled(t, optionsFor(t, brokertest.Own(t, broker.Options{Version: c.version})), "direct-dlx-retry", "headers-copied", 40, c.findings)
				equal(t, "the broker", run.Broker.Version, c.version)
				c.outcome(t, run)
			})
		})
	}
}

func TestShortExpirationsAreLateOnlyBehindLongOnes(t *testing.T) {
	t.Parallel()
	var runs sync.WaitGroup
	defer runs.Wait()
	for _, c := range []struct {
		variant, queue string
		from, to       float64 // bounds on p90 of lateness, wide enough for a busy machine
		findings       string
	}{
		{"one-queue", "wait", 2.7, 3.8, "head-of-line"},
		{"queue-per-delay", "wait.200ms", 0, 1, ""},
	} {
		runs.Go(func() {
			t.Run(c.variant, func(t *testing.T) {
				run := playBundled(t, sharedOptions(t), "head-of-line", c.variant, 1, c.findings)
				equal(t, "the ledger", run.Messages, result.Ledger{Published: 500, Processed: 500})
				delay := run.Delays[c.queue]
				if delay == nil {
					t.Fatalf("no delay was timed in %s", c.queue)
				}
				if late := delay.Late.P90; late < c.from || late > c.to {
					t.Errorf("p90 of lateness is %.3fs, want %gs to %gs", late, c.from, c.to)
				}
			})
		})
	}
}

func TestEveryBundledScenarioExpands(t *testing.T) {
	for _, entry := range scenarios.Bundled() {
		t.Run(entry.Name, func(t *testing.T) {
			if plans := bundledPlans(t, entry.Name, scenarios.Options{}); len(plans) < 2 {
				t.Errorf("it has %d variants, so compares nothing", len(plans))
			}
			if entry.Description == "" {
				t.Error("it has no description")
			}
		})
	}
}

func TestFrameworkImitationsInTheManualExpand(t *testing.T) {
	page, err := os.ReadFile("../docs/reference/frameworks.md")
	must(t, err)
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	lines := regexp.MustCompile("`((?:strategy|on_failure): [^`]+)`").FindAllSubmatch(page, -1)
	if len(blocks) == 0 || len(lines) == 0 {
		t.Fatal("the page has no scenario, or no lines to add to it")
	}
	for _, block := range blocks {
		plan(t, string(block[1]))
	}
	for _, line := range lines {
		t.Run(string(line[1]), func(t *testing.T) {
			plan(t, string(blocks[0][1])+"    "+string(line[1])+"\n")
		})
	}
}
