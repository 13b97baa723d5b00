package report

import (
	"encoding/csv"
	"strings"
	"testing"

	"dlxbench/result"
)

func twoGroups(r *result.Run) {
	slow := &result.Latency{Dist: result.Dist{Count: 90, P99: 2}, Unfinished: 20, Youngest: new(1.0)}
	r.Good = &result.Good{Ledger: result.Ledger{Published: 90, Processed: 70, Parked: 20}, Latency: slow}
	r.Poison = result.Poison{Messages: 10, Ledger: &result.Ledger{Published: 10, Dropped: 10}}
	r.Consumers = []result.Consumer{
		{Name: "fast", Goodput: new(5.0), Good: &result.Good{Ledger: result.Ledger{Published: 50, Processed: 50}}},
		{Name: "slow", Goodput: new(2.0), Good: &result.Good{Ledger: result.Ledger{Published: 40, Processed: 20}, Latency: slow}},
	}
	r.Replays = map[string]*result.Replay{"redo": {Moved: 7, Latency: &result.Latency{Dist: result.Dist{Count: 7, P99: 0.25}}}}
	r.Series = []result.Sample{{T: 1, Span: 1}}
}

func TestTablesShowGoodPoisonGroupsAndReplays(t *testing.T) {
	r := &result.Result{Runs: []*result.Run{judged("a", twoGroups), judged("b", losing, meantToFail)}}
	mustSay(t, exported(t, Details, r),
		"Good messages (all but poison) published 90 90 not processed 20 0 parked 20 0 p99, retries included ≥ 2 s -",
		"max attempts 0 - dropped 10 -",
		"Consumer group slow goodput 2/s - good not processed 20 - good p99 with retries ≥ 2 s -",
		"Replay redo moved 7 - took unfinished - p99 from the replay 250 ms -",
		"messages.lost == 0 pass (0) fail (expected) (0) verdict pass fail (expected)")
	mustSay(t, exported(t, Markdown, r), "| run | verdict | lost | good not processed | good p99 with retries |",
		"|--:| | b | fail (expected) | 5 | 0 | - |", "| a | pass | 0 | 20 parked | ≥ 2 s |")
	if got := groupSections(r.Runs, 1); len(got) != 1 || got[0].Title != "Consumer group slow" {
		t.Errorf("the worst group is %v", got)
	}
}

func TestCSVRepeatsTheTotalsOfARun(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(exported(t, CSV, &result.Result{Runs: []*result.Run{judged("a", twoGroups)}}))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	cells := map[string]string{}
	for i, name := range rows[0] {
		cells[name] = "=" + rows[1][i]
	}
	for name, want := range map[string]string{
		"verdict": "=pass", "rank": "=", "good_not_processed": "=20", "good_p99": "=2", "good_p99_lower_bound": "=true", "good_parked": "=20",
		"poison_dropped": "=10", "goodput[fast]": "=5", "good_p99[fast]": "=", "good_not_processed[slow]": "=20",
		"replay_moved[redo]": "=7", "replay_took[redo]": "=", "replay_p99[redo]": "=0.25",
	} {
		if got := cells["run_"+name]; got != want {
			t.Errorf("run_%s: got %q, want %q", name, got, want)
		}
	}
}
