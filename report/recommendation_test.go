package report

import (
	"strings"
	"testing"

	"dlxbench/result"
)

func TestRecommendationWordsTheStoredRanking(t *testing.T) {
	rank := func(n int, variant, why string) result.Rank { return result.Rank{Variant: variant, Rank: n, Why: why} }
	holding := func(rank result.Rank, rate float64) result.Rank { rank.HoldsUpTo = &rate; return rank }
	runs := []*result.Run{{Variant: "bad", Verdict: result.Fail}, {Variant: "open", Verdict: result.Unknown}}
	for want, ranking := range map[string][]result.Rank{
		"":                                      nil,
		"Use a: it won. b costs 4%; bad fails.": {rank(1, "a", "won"), rank(2, "b", "costs 4%"), rank(3, "bad", "fails")},
		"Use a: it won. b won less; c lost; the other 2 are in the table.": {rank(1, "a", "won"), rank(2, "b", "won less"), rank(3, "c", "lost"), rank(4, "d", "lost"), rank(5, "e", "lost")},
		"The 2 variants tie: each won.":                                    {rank(1, "a", "won (a tie)"), rank(1, "b", "won (a tie)")},
		"Use a or b, which tie: a left 9, and noise can explain the difference. c left 90; d ties with c; e ties with c and left 91.": {
			rank(1, "a", "left 9 (a tie)"), rank(1, "b", "left 8 (a tie)"), rank(3, "c", "left 90 (a tie)"), rank(3, "d", "left 90 (a tie)"), rank(3, "e", "left 91 (a tie)"),
		},
		"No variant passes, so none is recommended. open is undecided; bad fails.": {rank(1, "open", "is undecided"), rank(2, "bad", "fails")},
		"bad holds up to 5/s.":                          {holding(rank(1, "bad", "holds up to 5/s"), 5)},
		"Use bad: it holds up to 5/s. a holds no rate.": {holding(rank(1, "bad", "holds up to 5/s"), 5), holding(rank(2, "a", "holds no rate"), 0)},
		"No variant holds its lowest rate, so none is recommended. a holds no rate; b holds no rate.": {
			holding(rank(1, "a", "holds no rate"), 0), holding(rank(2, "b", "holds no rate"), 0),
		},
	} {
		if got := Summarise(&result.Result{Runs: runs, Ranking: ranking}).Choice; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReportsOpenWithTheChoice(t *testing.T) {
	r := &result.Result{Scenario: "s", Runs: []*result.Run{judged("*a*"), judged("b")}, Ranking: []result.Rank{
		{Variant: "*a*", Rank: 1, Why: "won"}, {Variant: "b", Rank: 2, Why: "lost\x1b"},
	}}
	for got, want := range map[string]string{
		exported(t, Details, r):  "Use *a*: it won. b lost\\x1b.\n\nPASS: ",
		exported(t, Markdown, r): "# s\n\nUse \\*a\\*: it won. b lost\\\\x1b.\n\nPASS: ",
	} {
		if !strings.HasPrefix(got, want) {
			t.Errorf("does not start with %q:\n%s", want, got)
		}
	}
	mustSay(t, exported(t, Details, r), "verdict pass pass rank 1 2")
}

func TestNothingIsRecommendedUntilAllWasPlayed(t *testing.T) {
	r := &result.Result{Runs: []*result.Run{judged("a"), judged("b")}, NotPlayed: []string{"c"}, Ranking: []result.Rank{{Variant: "b", Rank: 1}, {Variant: "a", Rank: 2}}}
	if got := Summarise(r).Choice; got != "Not every run was played, so none is recommended. So far b is first." {
		t.Errorf("got %q", got)
	}
}
