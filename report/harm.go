package report

import (
	"cmp"
	"slices"

	"dlxbench/result"
)

// byHarm puts the run that did worse by its messages first.
func byHarm(a, b *result.Run) int {
	harm := func(run *result.Run) []float64 {
		good, poison := cmp.Or(goodLedger(run), &run.Messages), cmp.Or(run.Poison.Ledger, &result.Ledger{})
		share := func(count int64) float64 { return float64(count) / float64(max(good.Published, 1)) }
		return []float64{share(run.Messages.Lost), share(good.Dropped), share(good.NotProcessed()), share(poison.Discarded())}
	}
	return slices.Compare(harm(b), harm(a))
}

// WorstFirst orders a result's runs by their verdicts, their harm and their ranks.
func WorstFirst(r *result.Result) []*result.Run {
	rankOf, places := ranksIn(r), map[*result.Run]int{}
	for _, run := range r.Runs {
		places[run] = cmp.Or(rankOf(run), &result.Rank{}).Rank
	}
	return slices.SortedStableFunc(slices.Values(grouped(r.Runs)), func(a, b *result.Run) int {
		if worse := cmp.Or(b.Outcome().Severity()-a.Outcome().Severity(), b.Verdict.Severity()-a.Verdict.Severity(), byHarm(a, b)); worse != 0 {
			return worse
		}
		return places[b] - places[a]
	})
}
