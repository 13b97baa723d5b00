package judge

import (
	"testing"

	"dlxbench/result"
)

func TestRunPassesOnlyWhenNothingIsLostOrInDoubt(t *testing.T) {
	counted := result.Census{Finished: true}
	for _, tc := range []struct {
		name           string
		run            result.Run
		verdict, check result.Verdict
		measured       bool
	}{
		{"clean", result.Run{Complete: true, Census: counted}, result.Pass, result.Pass, true},
		{"lost", result.Run{Complete: true, Census: counted, Messages: result.Ledger{Lost: 1}}, result.Fail, result.Fail, true},
		{"lost and interrupted", result.Run{Census: counted, Messages: result.Ledger{Lost: 1}}, result.Fail, result.Fail, true},
		{"interrupted", result.Run{Census: counted}, result.Unknown, result.Pass, true},
		{"census unfinished", result.Run{Complete: true}, result.Unknown, result.Unknown, false},
		{"held", result.Run{Complete: true, Census: result.Census{Finished: true, Held: 2}}, result.Unknown, result.Unknown, true},
	} {
		Run(&tc.run)
		check := tc.run.Checks[0]
		if tc.run.Verdict != tc.verdict || check.Verdict != tc.check || (check.Value != nil) != tc.measured {
			t.Errorf("%s: verdict %s, check %+v", tc.name, tc.run.Verdict, check)
		}
	}
}
