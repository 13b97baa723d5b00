package judge

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"dlxbench/result"
)

func TestChecksPassOnlyOnWhatWasMeasured(t *testing.T) {
	asIs := func(*result.Run) {}
	saturated := func(r *result.Run) { r.Harness.Saturated = true }
	starved := func(r *result.Run) { r.Latency.Unfinished, r.Latency.Youngest = 5, new(0.05) }
	uncounted := func(r *result.Run) { r.Census.Finished = false }
	held := func(r *result.Run) { r.Census.Held, r.Messages.Unknown = 3, 3 }
	stuck := func(r *result.Run) { r.Faults = append(r.Faults, result.Fault{End: new(5.0)}) }
	for _, tc := range []struct {
		check  string
		change func(*result.Run)
		want   string
	}{
		{"latency.p99 < 250ms", asIs, "pass 0.1"},
		{"latency.p99<100ms", asIs, "fail 0.1"},
		{"latency.p99 <= 100 ms", asIs, "pass 0.1"},
		{"poison.share == 1%", asIs, "pass 0.01"},
		{"messages.parked != 10", asIs, "fail 10"},
		{"harness.max_rss < 100MB", asIs, "pass 5e+07"},
		{"harness.saturated == false", saturated, "fail 1"},
		{"delays[a<b].late.p99 < 20ms", asIs, "pass 0.01"},
		{"delays[*].late.p99 < 20ms", asIs, "fail 0.03 delays[orders.retry].late.p99"},
		{"delays[*].late.min >= -5ms", asIs, "pass -0.002 delays[orders.retry].late.min"},
		{"queues[*].growth < 20/s", asIs, "unknown null queues[orders].growth not measured"},
		{"queues[*].growth < 5", asIs, "fail 9.5 queues[orders.dlq].growth"},
		{"flows[*].count < 5", asIs, "unknown null not measured: nothing matches"},
		{"deliveries.goodput < 5", func(r *result.Run) { r.Window = 0 }, "unknown null not measured"},
		{"latency.p99 < 250ms", saturated, "unknown 0.1 dlxbench was short of CPU"},
		{"latency.p99 < 1ms", saturated, "unknown 0.1 dlxbench was short of CPU"},
		{"messages.parked == 10", saturated, "pass 10"},
		{"latency.p50 < 250ms", starved, "pass 0.01"},
		{"latency.p99 < 250ms", starved, "unknown 0.1 a lower bound, since messages were still waiting or never sent"},
		{"latency.mean < 250ms", starved, "unknown 0.02 a lower bound, since messages were still waiting or never sent"},
		{"latency.p99 < 50ms", starved, "fail 0.1"},
		{"messages.parked < 20", uncounted, "unknown 10 the census did not finish"},
		{"messages.parked < 5", uncounted, "fail 10"},
		{"messages.parked < 20", held, "pass 10"},
		{"messages.parked != 12", held, "unknown 10 3 messages that are held or untraced could change it"},
		{"messages.lost <= 3", held, "pass 0"},
		{"faults[*].recovery < 2s", asIs, "pass 1.5 faults[0].recovery"},
		{"faults[*].recovery < 2s", stuck, "fail null faults[1].recovery never recovered"},
		{"faults[1].recovery < 2s", func(r *result.Run) { stuck(r); r.Complete = false }, "unknown null not measured"},
		{"faults[0].recovery < 2s", func(r *result.Run) { r.Faults = []result.Fault{{}} }, "unknown null not measured"},
	} {
		run := measuredRun()
		tc.change(run)
		run.Checks = []result.Check{{Check: tc.check}}
		Run(run)
		first, c := run.Checks, run.Checks[0]
		if got := strings.Join(strings.Fields(string(c.Verdict)+" "+shown(c.Value)+" "+c.At+" "+c.Reason), " "); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.check, got, tc.want)
		}
		if run.Verdict.Severity() < c.Verdict.Severity() {
			t.Errorf("%s: the check is %s and the run %s", tc.check, c.Verdict, run.Verdict)
		}
		if Run(run); !reflect.DeepEqual(first, run.Checks) {
			t.Errorf("%s: judged again, %+v became %+v", tc.check, first, run.Checks)
		}
	}
}

func TestNothingLostIsImpliedUnlessACheckNamesIt(t *testing.T) {
	for check, want := range map[string]result.Verdict{"messages.lost <= 5": result.Pass, "messages.parked == 10": result.Fail} {
		run := measuredRun()
		run.Messages.Lost, run.Checks = 2, []result.Check{{Check: check}}
		if Run(run); run.Verdict != want {
			t.Errorf("%s: got %s with %+v", check, run.Verdict, run.Checks)
		}
	}
}

func measuredRun() *result.Run {
	return &result.Run{
		Complete: true, Window: 10, Census: result.Census{Finished: true},
		Messages: result.Ledger{Published: 100, Processed: 90, Parked: 10},
		Latency:  &result.Latency{Dist: result.Dist{Count: 90, Mean: 0.02, P50: 0.01, P99: 0.1}},
		Poison:   result.Poison{Share: new(0.01)},
		Delays: map[string]*result.Delay{
			"orders.retry": {Late: &result.Dist{Count: 1, Min: -0.002, P99: 0.03}},
			"a<b":          {Late: &result.Dist{Count: 1, P99: 0.01}},
		},
		Queues:    map[string]*result.Queue{"orders": {}, "orders.dlq": {Growth: new(9.5), Reasons: map[string]int64{"rejected": 10}}},
		Consumers: []result.Consumer{{Name: "audit", Busy: 0.1}, {Name: "workers", Busy: 0.5}},
		Faults:    []result.Fault{{End: new(2.0), Recovery: new(1.5)}},
		Harness:   result.Harness{MaxRSS: new(int64(50_000_000))},
	}
}

func shown(value *float64) string {
	if value == nil {
		return "null"
	}
	return fmt.Sprint(*value)
}
