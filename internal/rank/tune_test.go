package rank

import (
	"fmt"
	"strings"
	"testing"

	"dlxbench/result"
)

func TestATuningRanksByItsObjectiveAndPassesOnlyWithAConfirmedWinner(t *testing.T) {
	candidate := func(delay string, recovery *float64, edits ...func(*result.Run)) *result.Run {
		run := &result.Run{Variant: "default", Set: result.Set{"c.delay": delay}, Complete: true, Verdict: result.Pass, Faults: []result.Fault{{Recovery: recovery}}}
		for _, edit := range edits {
			edit(run)
		}
		return run
	}
	stoppedAt := func(elapsed float64) func(*result.Run) {
		return func(r *result.Run) {
			r.Complete, r.Verdict, r.Trial, r.Elapsed = false, result.Unknown, "good.parked == 0", elapsed
		}
	}
	beside := func(r *result.Run) { r.SideBySide = true }
	interrupted := func(r *result.Run) { r.Complete, r.Verdict = false, result.Unknown }
	for _, c := range []struct {
		runs     []*result.Run
		maximize bool
		want     string
	}{
		{[]*result.Run{candidate("1s", new(0.1), stoppedAt(3)), candidate("2s", new(4.0)), candidate("3s", new(2.0)), candidate("4s", nil)}, false, "pass 1:3s 2:2s 3:4s 4:1s"},
		{[]*result.Run{candidate("2s", new(4.0)), candidate("3s", new(2.0)), candidate("4s", nil)}, true, "pass 1:2s 2:3s 3:4s"},
		{[]*result.Run{candidate("2s", new(2.2)), candidate("3s", new(2.0))}, false, "pass 1:2s 1:3s"},
		{[]*result.Run{candidate("2s", new(4.0)), candidate("3s", new(2.0), beside)}, false, "unknown 1:3s 2:2s"},
		{[]*result.Run{candidate("2s", new(4.0)), candidate("3s", new(2.0), interrupted)}, false, "unknown 1:2s 2:3s"},
		{[]*result.Run{candidate("2s", nil), candidate("3s", nil)}, false, "unknown 1:2s 1:3s"},
		{[]*result.Run{candidate("1s", nil, stoppedAt(3)), candidate("2s", nil, stoppedAt(9))}, false, "fail 1:2s 2:1s"},
	} {
		r := &result.Result{Runs: c.runs, Tune: &result.Tune{Objective: "faults[0].recovery", Maximize: c.maximize}}
		r.Ranking = Variants(r)
		got := []string{string(r.Verdict())}
		for _, rank := range r.Ranking {
			got = append(got, fmt.Sprint(rank.Rank, ":", rank.Set["c.delay"]))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}
