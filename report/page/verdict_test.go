package page_test

import (
	"strings"
	"testing"

	"dlxbench/report/page"
	"dlxbench/result"
)

func TestPageOpensWithTheChoiceAndColoursByExpectation(t *testing.T) {
	var html strings.Builder
	must(t, page.Write(&html, &result.Result{
		Runs: []*result.Run{
			{Variant: "<a>", Verdict: result.Pass, Expect: result.Fail},
			{Variant: "b", Verdict: result.Fail, Expect: result.Fail, Findings: []result.Finding{{Code: result.PoisonLoop, Verdict: result.Fail}}},
		},
		Ranking: []result.Rank{{Variant: "<a>", Rank: 1, Why: "won"}, {Variant: "b", Rank: 2, Why: "fails"}},
	}))
	rest := html.String()
	for _, want := range []string{
		`>Use &lt;a&gt;: it won. b fails.</p>`, `class="banner fail">FAIL: &lt;a&gt; passed, but was expected to fail`,
		`<td class="fail">pass (unexpected)</td>`, `<td class="expected">fail (expected)</td>`, `<span class="mark expected">fail (expected)</span> <b>poison-loop`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%s is missing or out of order", want)
		}
	}
}
