package compare

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

// repeatsOf has a run of variant "a" for each value, which is its p50, goodput and count of lost messages.
func repeatsOf(values ...float64) *result.Result {
	r := &result.Result{}
	for i, v := range values {
		r.Runs = append(r.Runs, &result.Run{
			Variant: "a", Repeat: i + 1, Complete: true, Window: 10, Census: result.Census{Finished: true},
			Latency: &result.Latency{Dist: result.Dist{Count: 100, P50: v}}, Deliveries: result.Deliveries{Goodput: v},
			Messages: result.Ledger{Lost: int64(v)}, Poison: result.Poison{Rate: v},
		})
	}
	return r
}

func withEachRun(r *result.Result, change func(*result.Run)) *result.Result {
	for _, run := range r.Runs {
		change(run)
	}
	return r
}

func compared(t *testing.T, gateText string, results ...*result.Result) *Comparison {
	t.Helper()
	gate, err := ParseGate(gateText)
	if err != nil {
		t.Fatal(err)
	}
	var named []result.Named
	for i, r := range results {
		named = append(named, result.Named{Name: string(rune('A' + i)), Result: r})
	}
	c, err := Results(named, []Gate{gate})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestSeededNoiseIsNoRegressionAndADoublingIs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noisy := func(centre float64) *result.Result {
		values := make([]float64, 6)
		for i := range values {
			values[i] = centre * (1 + 0.05*random.NormFloat64())
		}
		return repeatsOf(values...)
	}
	falseAlarms := 0
	for range 200 {
		same := compared(t, "latency.p50=15%", noisy(1), noisy(1))
		if same.Verdict != result.Pass {
			t.Fatalf("the same distribution: %+v", same.Gates)
		}
		if same.Pairs[0].Figures[1].Outcome != NoDifference {
			falseAlarms++
		}
		doubled := compared(t, "latency.p50=15%", noisy(1), noisy(2))
		if f := doubled.Pairs[0].Figures[1]; doubled.Verdict != result.Fail || f.Outcome != Worse || *f.Other.Low > *f.Other.Median || *f.Other.High < *f.Other.Median {
			t.Fatalf("doubled: %+v, %+v", doubled.Gates, f)
		}
	}
	if falseAlarms > 20 {
		t.Errorf("%d of 200 equal pairs were called different; about 10 are expected at p < 0.05", falseAlarms)
	}
}

func TestGatesDecide(t *testing.T) {
	starved := func(r *result.Run) { r.Latency.Youngest = new(0.1) }
	search := func(rate float64, by result.Limit) *result.Result {
		return &result.Result{Capacity: []result.Capacity{{Variant: "a", Rate: &rate, FailedAt: new(rate + 5), Confirmed: true, LimitedBy: by}}}
	}
	costing := func(source result.Source, cpu float64) *result.Result {
		return withEachRun(repeatsOf(1), func(r *result.Run) { r.Broker = result.Broker{Source: source, CPUPerMessage: &cpu} })
	}
	recovered := func(r *result.Run) { r.Faults = []result.Fault{{Recovery: new(1.0)}} }
	for _, test := range []struct {
		gate        string
		base, other *result.Result
		want        string
	}{
		{"latency.p50=10%", repeatsOf(1), repeatsOf(2), "fail: 100.0% worse, by the medians alone (judging noise takes 4"},
		{"latency.p50=10", repeatsOf(1), repeatsOf(1.1), "pass: 10.0% worse, by the medians"},
		{"latency.p50=10%", repeatsOf(1, 1, 1, 1), repeatsOf(2, 2, 2, 2), "fail: 100.0% worse (p=0.029)"},
		{"latency.p50=10%", repeatsOf(1, 1, 1, 1), repeatsOf(1, 1, 1, 1), "pass: no worse"},
		{"latency.p50=10%", repeatsOf(1, 3, 5, 7), repeatsOf(2, 4, 6, 8), "pass: 25.0% worse, which noise can explain"},
		{"deliveries.goodput=10%", repeatsOf(100), repeatsOf(80), "fail: 20.0% worse"},
		{"deliveries.goodput=10%", repeatsOf(100), repeatsOf(200), "pass: no worse"},
		{"broker.cpu_per_message=10%", costing(result.FromProcesses, 1), costing(result.FromProcesses, 2), "fail: 100.0% worse"},
		{"broker.cpu_per_message=10%", costing(result.FromMetrics, 1), costing(result.FromMetrics, 1), "pass: no worse"},
		{"broker.cpu_per_message=10%", costing(result.FromProcesses, 2), costing(result.FromMetrics, 1), "unknown: it was not measured"},
		{"poison.rate=10%", repeatsOf(100), repeatsOf(200), "fail: 100.0% worse"},
		{"messages.lost=50%", repeatsOf(0, 0, 0, 0), repeatsOf(0, 0, 0, 3), "fail: worse than a baseline of 0 in 1 of 4 runs"},
		{"messages.lost=0%", repeatsOf(0), repeatsOf(0), "pass: no worse"},
		{"retried_latency.p99=10%", repeatsOf(1), repeatsOf(1), "unknown: it was not measured"},
		{"delays[*].late.p99=10%", repeatsOf(1), repeatsOf(1), "unknown: it was not measured"},
		{"capacity.rate=10%", repeatsOf(1), repeatsOf(1), "unknown: it was not measured"},
		{"faults[*].recovery=10%", withEachRun(repeatsOf(1, 1), recovered), withEachRun(repeatsOf(1, 1), func(r *result.Run) {
			if recovered(r); r.Repeat == 2 {
				r.Faults[0].Recovery = nil
			}
		}), "unknown: it was not measured in every run"},
		{"latency.p50=10%", repeatsOf(1), withEachRun(repeatsOf(1), starved), "unknown: no worse"},
		{"latency.p50=10%", repeatsOf(1), withEachRun(repeatsOf(2), starved), "fail: 100.0% worse"},
		{"latency.p50=10%", withEachRun(repeatsOf(1), starved), repeatsOf(2), "unknown: 100.0% worse"},
		{"latency.p50=10%", withEachRun(repeatsOf(2), starved), repeatsOf(1), "pass: no worse"},
		{"latency.p50=10%", repeatsOf(1), withEachRun(repeatsOf(1), func(r *result.Run) { r.Harness.Saturated = true }), "unknown: the harness was saturated"},
		{"latency.p50=10%", repeatsOf(1), withEachRun(repeatsOf(1, 9), func(r *result.Run) { r.Harness.Saturated = r.Repeat == 2 }), "pass: no worse"},
		{"latency.p50=10%", repeatsOf(1), withEachRun(repeatsOf(1), func(r *result.Run) { r.Complete = false }), "unknown: it was not measured"},
		{"latency.p50=10%", repeatsOf(1), withEachRun(repeatsOf(1), func(r *result.Run) { r.Variant = "b" }), "unknown: it is not in B"},
		{"latency.p50=10%", repeatsOf(), repeatsOf(1), "unknown: it has no runs"},
		{"capacity.rate=10%", search(400, result.ByConsumers), search(200, result.ByConsumers), "fail: 50.0% worse"},
		{"capacity.rate=10%", search(400, result.ByConsumers), search(200, result.ByHarness), "unknown: 50.0% worse"},
		{"capacity.rate=10%", search(400, result.ByConsumers), search(500, result.ByHarness), "pass: no worse"},
	} {
		c := compared(t, test.gate, test.base, test.other)
		if got := fmt.Sprintf("%s: %s", c.Verdict, c.Gates[0].Reason); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.gate, got, test.want)
		}
	}
}

func TestRunsAreMatched(t *testing.T) {
	file := func(points ...string) *result.Result {
		r := repeatsOf(make([]float64, len(points))...)
		for i, text := range points {
			words := strings.Fields(text)
			r.Runs[i].Variant, r.Runs[i].Sweep, r.Runs[i].Broker.Version = words[0], &result.Sweep{Path: "n", Value: words[1]}, words[2]
		}
		return r
	}
	for want, files := range map[string][]*result.Result{
		"[a n=1: B against A] [a n=2 is in A and not in B b n=1 is in B and not in A]": {file("a 1 v3", "a 2 v3"), file("b 1 v4", "a 1 v4")},
		"[a n=1 v4: B against A] [a n=1 v3 is in A and not in B]":                      {file("a 1 v3", "a 1 v4"), file("a 1 v4")},
		"[a n=1: B against A a n=1: C against A] []":                                   {file("a 1 v4"), file("a 1 v4"), file("a 1 v4")},
		"[n=1: b against a] [b n=2 has no a n=2 to match]":                             {file("a 1 v4", "b 1 v4", "b 2 v4")},
		"[a n=1: v4 against v3] []":                                                    {file("a 1 v3", "a 1 v4")},
	} {
		c := compared(t, "latency.p50=1%", files...)
		var titles []string
		for _, pair := range c.Pairs {
			titles = append(titles, pair.Title())
		}
		if got := fmt.Sprint(titles, c.Unmatched); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestComparisonNamesWhatDifferedAndWhatWasLeftOut(t *testing.T) {
	base := withEachRun(repeatsOf(1), func(r *result.Run) { r.Expanded, r.Broker.Version = "seed: 1\nconsumers: {w: {work: 5ms}}", "4.1" })
	other := withEachRun(repeatsOf(1, 9), func(r *result.Run) {
		r.Expanded, r.Broker.Version, r.Complete = "seed: 1\nconsumers: {w: {work: 10ms}}\nfaults: [{at: 1s}]", "4.2", r.Repeat == 1
	})
	base.Version, other.Version, other.TimeScale, other.Machine.Cores = "v1", "v2", 10, 8
	c := compared(t, "latency.p50=1%", base, other)
	want := "[{dlxbench v1 v2} {machine /, 0 cores /, 8 cores} {time scale 1 10} {broker 4.1 4.2} {consumers.w.work 5ms 10ms} {faults[0].at  1s}] [B: a #2 is incomplete] [1]"
	if got := fmt.Sprint(c.Pairs[0].Differences, c.LeftOut, c.Pairs[0].Figures[1].Other.Values); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBadGatesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"latency.p99": "expected PATH=PCT", "10": "expected PATH=PCT", "latency.p99=-1%": "expected PATH=PCT", "latency.p99=NaN": "expected PATH=PCT",
		"latency.p99=5ms": "expected PATH=PCT", "latncy.p99=1%": `did you mean "latency.p99"`, "capacity.rat=1%": "is capacity.rate",
	} {
		if _, err := ParseGate(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// sound is a finished run of one group on queue q, with 1,000 good messages that were all processed.
func sound(change func(*result.Run)) *result.Run {
	whole := result.Ledger{Published: 1000, Processed: 1000}
	run := &result.Run{
		Complete: true, Window: 10, Elapsed: 10, Census: result.Census{Finished: true}, Messages: whole, Good: &result.Good{Ledger: whole}, Poison: result.Poison{Ledger: &result.Ledger{}},
		Publish: result.Publish{Count: 1000, Rate: 100, TargetRate: new(100.0), ScheduledRate: new(100.0)}, Broker: result.Broker{Version: "4.2.5"},
		Queues: map[string]*result.Queue{"q": {Role: result.RoleWork, Load: result.EvenLoad, MaxDepth: new(int64(40))}},
		Flows:  []result.Flow{{Route: result.Route{From: "p", Move: result.MovePublish, To: []string{"q"}}, Count: 1000}},
	}
	run.Consumers = []result.Consumer{{Name: "c", Queue: "q", Planned: 1, Slots: 10, Attempts: 1000, Good: run.Good}}
	change(run)
	return run
}

func TestAGateSharesTheDoubtsOfACheck(t *testing.T) {
	twoGroups := func(slow float64) func(*result.Run) {
		return func(r *result.Run) {
			r.Latency = &result.Latency{Dist: result.Dist{Count: 1000, P99: 0.01}}
			r.Consumers = []result.Consumer{{Name: "a", Latency: r.Latency}, {Name: "b", Latency: &result.Latency{Dist: result.Dist{Count: 5, P99: slow}}}}
		}
	}
	for name, c := range map[string]struct {
		gate  string
		other func(*result.Run)
		want  result.Verdict
	}{
		"the same":         {"messages.lost=0", twoGroups(0.01), result.Pass},
		"held":             {"messages.lost=0", func(r *result.Run) { r.Census.Held = 3 }, result.Unknown},
		"a lighter load":   {"messages.lost=0", func(r *result.Run) { r.Publish.Rate, r.Publish.Unsent = 70, 300 }, result.Unknown},
		"one group slower": {"latency.p99=10%", twoGroups(1), result.Fail},
	} {
		other := sound(c.other)
		judge.Run(other)
		if got := compared(t, c.gate, &result.Result{Runs: []*result.Run{sound(twoGroups(0.01))}}, &result.Result{Runs: []*result.Run{other}}); got.Verdict != c.want {
			t.Errorf("%s: %+v, want %s", name, got.Gates, c.want)
		}
	}
}

func TestAnAuditIsRefused(t *testing.T) {
	runs, audit := result.Named{Name: "A", Result: &result.Result{}}, result.Named{Name: "B", Result: &result.Result{Audit: &result.Audit{}}}
	for _, results := range [][]result.Named{{audit}, {runs, audit}, {audit, runs}} {
		if _, err := Results(results, nil); err == nil || !strings.HasPrefix(err.Error(), "B is an audit") {
			t.Errorf("got %v", err)
		}
	}
}

func TestDroppingOrStallingIsNoWayToParkLess(t *testing.T) {
	side := func(ledger result.Ledger) *result.Result {
		return withEachRun(repeatsOf(1, 1, 1, 1), func(run *result.Run) { run.Messages = ledger })
	}
	var worse []string
	for _, f := range compared(t, "latency.p50=10%", side(result.Ledger{Parked: 26}), side(result.Ledger{Pending: 6, Dropped: 20})).Pairs[0].Figures {
		if f.Outcome == Worse {
			worse = append(worse, f.Path)
		}
	}
	if got := strings.Join(worse, " "); got != "messages.pending messages.dropped" {
		t.Errorf("worse: %q", got)
	}
}
