package result

import "testing"

func TestRunPassesOnlyWhenNothingIsLostOrInDoubt(t *testing.T) {
	counted := Census{Finished: true}
	for _, tc := range []struct {
		name           string
		run            Run
		verdict, check Verdict
		measured       bool
	}{
		{"clean", Run{Complete: true, Census: counted}, Pass, Pass, true},
		{"lost", Run{Complete: true, Census: counted, Messages: Ledger{Lost: 1}}, Fail, Fail, true},
		{"lost and interrupted", Run{Census: counted, Messages: Ledger{Lost: 1}}, Fail, Fail, true},
		{"interrupted", Run{Census: counted}, Unknown, Pass, true},
		{"census unfinished", Run{Complete: true}, Unknown, Unknown, false},
		{"held", Run{Complete: true, Census: Census{Finished: true, Held: 2}}, Unknown, Unknown, true},
	} {
		Judge(&tc.run)
		check := tc.run.Checks[0]
		if tc.run.Verdict != tc.verdict || check.Verdict != tc.check || (check.Value != nil) != tc.measured {
			t.Errorf("%s: verdict %s, check %+v", tc.name, tc.run.Verdict, check)
		}
	}
}

func TestResultTakesTheWorstVerdict(t *testing.T) {
	for _, tc := range []struct {
		runs []*Run
		want Verdict
	}{
		{nil, Unknown},
		{[]*Run{{Verdict: Pass}, {Verdict: Pass}}, Pass},
		{[]*Run{{Verdict: Unknown}, {Verdict: Pass}}, Unknown},
		{[]*Run{{Verdict: Fail}, {Verdict: Unknown}}, Fail},
		{[]*Run{{}}, Unknown},
	} {
		if got := (&Result{Runs: tc.runs}).Verdict(); got != tc.want {
			t.Errorf("%d runs: got %s, want %s", len(tc.runs), got, tc.want)
		}
	}
}
