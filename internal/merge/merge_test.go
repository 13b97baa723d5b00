package merge

import (
	"strings"
	"testing"
	"time"

	"dlxbench/result"
)

// shardOf starts late, and processes each of its messages with the same latency within a second.
func shardOf(index int, messages int64, latency, late time.Duration) result.Named {
	var times result.Recorder
	for range messages {
		times.Record(latency)
	}
	run := &result.Run{
		Variant: "v", Complete: true, Census: result.Census{Finished: true}, Window: 1, Started: time.Unix(100, 0).Add(late),
		Messages: result.Ledger{Published: messages, Processed: messages},
		Publish:  result.Publish{Count: messages, Rate: float64(messages)}, Latency: &result.Latency{Dist: *times.Dist()},
		Checks: []result.Check{{Check: "latency.p50 < 10ms"}}, Queues: map[string]*result.Queue{"q": {MaxDepth: new(messages)}},
	}
	for i := range 4 {
		run.Series = append(run.Series, result.Sample{T: float64(i+1) / 4, Span: 0.25, Published: messages / 4, Depth: map[string]int64{"q": messages}})
	}
	return result.Named{Name: "file", Result: &result.Result{Scenario: "s", Shard: &result.Shard{Index: index, Count: 2}, Runs: []*result.Run{run}}}
}

func TestMergeJoinsHistogramsAndAlignsTime(t *testing.T) {
	merged, err := Shards([]result.Named{shardOf(0, 96, time.Millisecond, 0), shardOf(1, 4, time.Second, 500*time.Millisecond)})
	if err != nil {
		t.Fatal(err)
	}
	run := merged.Runs[0]
	if run.Latency.P50 != 0.001 || run.Latency.P99 != 1 || run.Messages.Processed != 100 || run.Verdict != result.Pass {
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
	merged, err := Shards([]result.Named{shardOf(1, 4, time.Second, 0)})
	if err != nil {
		t.Fatal(err)
	}
	if run := merged.Runs[0]; merged.Verdict() != result.Unknown || run.Stopped != "of 2 shards, these are missing: 0" {
		t.Errorf("%s: %s", merged.Verdict(), run.Stopped)
	}
}

func TestMergeRefusesWhatIsNotOneRun(t *testing.T) {
	for want, spoil := range map[string]func(*result.Result){
		"both shard 0":        func(r *result.Result) { r.Shard.Index = 0 },
		"not a shard":         func(r *result.Result) { r.Shard = nil },
		"one of 3 shards":     func(r *result.Result) { r.Shard.Count = 3 },
		`scenario "other"`:    func(r *result.Result) { r.Scenario = "other" },
		"different scenarios": func(r *result.Result) { r.Runs[0].Expanded = "seed: 2" },
	} {
		second := shardOf(1, 4, 0, 0)
		spoil(second.Result)
		if _, err := Shards([]result.Named{shardOf(0, 4, 0, 0), second}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
