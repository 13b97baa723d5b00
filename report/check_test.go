package report

import (
	"testing"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

func TestChecksShowTheirValues(t *testing.T) {
	for _, tc := range []struct{ check, cell, sentence string }{
		{"latency.p99 < 1s", "pass (300 ms)", "PASS: every check holds, and no message was lost."},
		{"latency.p99 < 250ms", "fail (300 ms)", "FAIL: a failed latency.p99 < 250ms (300 ms)."},
		{"queues[*].growth < 20/s", "fail (20.001/s)", "FAIL: a failed queues[*].growth < 20/s (20.001/s at queues[q].growth)."},
		{"poison.share < 1%", "unknown", "UNKNOWN: a could not decide poison.share < 1% (not measured)."},
	} {
		run := &result.Run{
			Variant: "a", Complete: true, Census: result.Census{Finished: true}, Checks: []result.Check{{Check: tc.check}},
			Latency: &result.Latency{Dist: result.Dist{Count: 1, P99: 0.3}}, Queues: map[string]*result.Queue{"q": {Growth: new(20.001)}},
		}
		judge.Run(run)
		runs := []*result.Run{run}
		if cell, sentence := checks(runs).Rows[0].Cells[0].Text, Summarise(&result.Result{Runs: runs}).Verdict; cell != tc.cell || sentence != tc.sentence {
			t.Errorf("%s: got %q and %q", tc.check, cell, sentence)
		}
	}
}
