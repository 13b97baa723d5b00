package page

import (
	"regexp"
	"slices"

	"dlxbench/result"
)

// countedFate matches the "760 parked" of a cell such as "3 lost, 760 parked".
var countedFate = regexp.MustCompile(`\d ([a-z]+)(?:,|$)`)

func fatesCountedIn(cell string) (names []string) {
	for _, match := range countedFate.FindAllStringSubmatch(cell, -1) {
		names = append(names, match[1])
	}
	return names
}

// fatesAmong keeps the words that name a fate, once each and in the ledger's order.
func fatesAmong(words []string) []result.Fate {
	return slices.DeleteFunc(result.Ledger{}.Fates(), func(fate result.Fate) bool { return !slices.Contains(words, fate.Name) })
}

// fatesMet lists those that any message of the runs met.
func fatesMet(runs []*result.Run) []result.Fate {
	var all result.Ledger
	for _, run := range runs {
		all.Add(run.Messages)
	}
	return slices.DeleteFunc(all.Fates(), func(fate result.Fate) bool { return fate.Count == 0 })
}
