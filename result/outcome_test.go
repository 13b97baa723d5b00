package result

import "testing"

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

func TestAnExpectedFailureLeavesTheResultAlone(t *testing.T) {
	for verdict, want := range map[Verdict]Verdict{Fail: Pass, Pass: Fail, Unknown: Unknown} {
		if got := (&Result{Runs: []*Run{{Verdict: verdict, Expect: Fail}}}).Verdict(); got != want {
			t.Errorf("%s where fail was expected gives %s, want %s", verdict, got, want)
		}
	}
}
