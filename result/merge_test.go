package result

import (
	"strings"
	"testing"
	"time"
)

// shardOf starts late, and processes each of its messages with the same latency within a second.
func shardOf(index int, messages int64, latency, late time.Duration) Named {
	var times Recorder
	for range messages {
		times.Record(latency)
	}
	run := &Run{
		Variant: "v", Complete: true, Census: Census{Finished: true}, Window: 1, Started: time.Unix(100, 0).Add(late),
		Messages: Ledger{Published: messages, Processed: messages},
		Publish:  Publish{Count: messages, Rate: float64(messages)}, Latency: &Latency{Dist: *times.Dist()},
		Checks: []Check{{Check: "latency.p50 < 10ms"}}, Queues: map[string]*Queue{"q": {MaxDepth: new(messages)}},
	}
	for i := range 4 {
		run.Series = append(run.Series, Sample{T: float64(i+1) / 4, Span: 0.25, Published: messages / 4, Depth: map[string]int64{"q": messages}})
	}
	return Named{"file", &Result{Scenario: "s", Shard: &Shard{index, 2}, Runs: []*Run{run}}}
}

func TestMergeJoinsHistogramsAndAlignsTime(t *testing.T) {
	merged, err := Merge([]Named{shardOf(0, 96, time.Millisecond, 0), shardOf(1, 4, time.Second, 500*time.Millisecond)})
	if err != nil {
		t.Fatal(err)
	}
	run := merged.Runs[0]
	if run.Latency.P50 != 0.001 || run.Latency.P99 != 1 || run.Messages.Processed != 100 || run.Verdict != Pass {
		t.Errorf("%s with %+v", run.Verdict, run.Latency.Dist)
	}
	if run.Window != 1.5 || run.Publish.Rate != 100/1.5 || *run.Queues["q"].MaxDepth != 100 {
		t.Errorf("%v a second over %v s", run.Publish.Rate, run.Window)
	}
	var got [6][2]int64
	for i, sample := range run.Series {
		got[i] = [2]int64{sample.Published, sample.Depth["q"]}
	}
	if want := [6][2]int64{{24, 96}, {24, 96}, {25, 100}, {25, 100}, {1, 100}, {1, 100}}; got != want {
		t.Errorf("published and depth are %v, want %v", got, want)
	}
}

func TestAMissingShardIsNamedAndDecidesNothing(t *testing.T) {
	merged, err := Merge([]Named{shardOf(1, 4, time.Second, 0)})
	if err != nil {
		t.Fatal(err)
	}
	if run := merged.Runs[0]; merged.Verdict() != Unknown || run.Stopped != "of 2 shards, these are missing: 0" {
		t.Errorf("%s: %s", merged.Verdict(), run.Stopped)
	}
}

func TestMergeRefusesWhatIsNotOneRun(t *testing.T) {
	for want, spoil := range map[string]func(*Result){
		"both shard 0":        func(r *Result) { r.Shard.Index = 0 },
		"not a shard":         func(r *Result) { r.Shard = nil },
		"one of 3 shards":     func(r *Result) { r.Shard.Count = 3 },
		`scenario "other"`:    func(r *Result) { r.Scenario = "other" },
		"different scenarios": func(r *Result) { r.Runs[0].Expanded = "seed: 2" },
	} {
		second := shardOf(1, 4, 0, 0)
		spoil(second.Result)
		if _, err := Merge([]Named{shardOf(0, 4, 0, 0), second}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
