package page

import (
	"fmt"
	"testing"

	"dlxbench/result"
)

func TestTuningShowsCandidatesThatAreOutAsOut(t *testing.T) {
	r := &result.Result{
		Tune: &result.Tune{Objective: "latency.p99"},
		Runs: []*result.Run{{Variant: "fast", Verdict: result.Fail}, {Variant: "sound", Verdict: result.Pass}, {Variant: "stopped", Trial: "lost == 0"}},
		Ranking: []result.Rank{
			{Variant: "sound", Value: new(0.25)}, {Variant: "fast", Value: new(0.01), Why: "lost 3"}, {Variant: "stopped", Why: "failed lost == 0"},
		},
	}
	s := newView(r).tuning(r)
	got := ""
	for _, row := range s.Parts[1].Table.Sections[0].Rows {
		got += fmt.Sprintf("%s|%s|%s\n", row.Label, row.Cells[0].Text, row.Cells[1].Text)
	}
	for _, l := range s.Parts[0].Charts[0].Lines {
		got += fmt.Sprintln(l.Label, l.X, l.Text)
	}
	got += fmt.Sprintln(s.Parts[0].Charts[0].Marks[0].Spans)
	const want = `1. sound|250 ms|met the checks
2. fast|10 ms|out: lost 3
3. stopped|-|out: failed lost == 0
met the checks [0] [250 ms]
out [1] [10 ms]
[[0.5 1.5] [1.5 2.5]]
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
