package page

import (
	"strings"
	"testing"

	"dlxbench/result"
)

func TestAnAuditOpensWithItsCardAndRanksNothing(t *testing.T) {
	r := &result.Result{
		Runs:    []*result.Run{{Variant: "<i>a", Verdict: result.Fail}, {Variant: "b"}},
		Ranking: []result.Rank{{Variant: "b", Rank: 1}, {Variant: "<i>a", Rank: 2}},
		Audit: &result.Audit{Trials: []result.Trial{
			{Name: "<i>a", Verdict: result.Pass, Defects: []result.Defect{{Frames: []string{"<i>ack"}}}}, {Name: "c"},
		}},
	}
	var out strings.Builder
	if err := Write(&out, r); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		`class="banner pass"`: true, `<a href="#trial-1">&lt;i&gt;a</a>`: true, `id="trial-1"`: true, `id="trial-2-figures"`: true,
		"<li>&lt;i&gt;ack</li>": true, ">note<": true, ">not tested<": true, "<b>c</b>": true,
		`id="recommendation"`: false, `id="choice"`: false, ">rank<": false, `<td class="fail">`: false,
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}
