package page

import (
	"slices"

	"dlxbench/result"
)

// fatesAmong gives the fates of some names, once each and in the ledger's order.
func fatesAmong(names []string) []result.Fate {
	return slices.DeleteFunc(result.Ledger{}.Fates(), func(fate result.Fate) bool { return !slices.Contains(names, fate.Name) })
}

// fatesMet lists those that any message of the runs met.
func fatesMet(runs []*result.Run) []result.Fate {
	var all result.Ledger
	for _, run := range runs {
		all.Add(run.Messages)
	}
	return slices.DeleteFunc(all.Fates(), func(fate result.Fate) bool { return fate.Count == 0 })
}
