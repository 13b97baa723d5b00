package report

import (
	"fmt"
	"slices"
	"strings"

	"dlxbench/result"
)

// recommendation words the stored ranking: what to use and why, and what the others cost. It is "" without one.
func recommendation(r *result.Result) string {
	if len(r.Ranking) == 0 {
		return ""
	}
	var chosen, others []result.Rank
	anyFit := false
	for _, placed := range r.Placings() {
		rank, fit := placed.Rank, r.Recommends(placed)
		if rank.Variant, anyFit = placed.Name, anyFit || fit; rank.Rank == 1 && fit {
			chosen = append(chosen, rank)
		} else {
			others = append(others, rank)
		}
	}
	switch {
	case len(r.Ranking) == 1: // a sweep over a rate
		return costs(append(chosen, others...))
	case len(r.NotPlayed) > 0:
		return fmt.Sprintf("Not every run was played, so none is recommended. So far %s is first.", r.NameOf(r.Ranking[0]))
	case len(others) == 0:
		return fmt.Sprintf("The %d variants tie: %s.", len(chosen), merits(chosen))
	case len(chosen) == 1:
		return fmt.Sprintf("Use %s: it %s. %s", chosen[0].Variant, chosen[0].Phrase(), costs(others))
	case len(chosen) > 1:
		return fmt.Sprintf("Use %s, which tie: %s. %s", alternatives(chosen), merits(chosen), costs(others))
	case others[0].HoldsUpTo != nil:
		return "No variant holds its lowest rate, so none is recommended. " + costs(others)
	case anyFit:
		return "The best variant does not pass, so none is recommended. " + costs(others)
	default:
		return "No variant passes, so none is recommended. " + costs(others)
	}
}

// merits speaks for variants that tie. Where their figures differ, the first stands for them all.
func merits(tied []result.Rank) string {
	first := tied[0]
	if slices.ContainsFunc(tied, func(rank result.Rank) bool { return rank.Phrase() != first.Phrase() }) {
		return first.Variant + " " + first.Phrase() + ", and noise can explain the difference"
	}
	return "each " + first.Phrase()
}

func alternatives(ranks []result.Rank) string {
	var names []string
	for _, rank := range ranks {
		names = append(names, rank.Variant)
	}
	if more := len(names) - maxNamed; more > 1 {
		names = append(names[:maxNamed], fmt.Sprintf("any of %d more", more))
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

// maxCosts is how many variants the second sentence of a recommendation speaks of.
const maxCosts = 3

func costs(ranks []result.Rank) string {
	var clauses []string
	var leader result.Rank
	for i, rank := range ranks {
		switch {
		case i == 0 || rank.Rank != leader.Rank:
			leader, clauses = rank, append(clauses, rank.Variant+" "+rank.Phrase())
		case rank.Phrase() == leader.Phrase():
			clauses = append(clauses, rank.Variant+" ties with "+leader.Variant)
		default:
			clauses = append(clauses, rank.Variant+" ties with "+leader.Variant+" and "+rank.Phrase())
		}
	}
	if len(clauses) > maxCosts {
		return fmt.Sprintf("%s; the other %d are in the table.", strings.Join(clauses[:maxCosts-1], "; "), len(clauses)-maxCosts+1)
	}
	return strings.Join(clauses, "; ") + "."
}

// ranksIn finds a run's rank, which is nil where there was no choice to make.
func ranksIn(r *result.Result) func(*result.Run) *result.Rank {
	ranks := map[string]*result.Rank{}
	for i := 0; i < len(r.Ranking) && len(r.Ranking) > 1; i++ {
		ranks[r.Ranking[i].Candidate()] = &r.Ranking[i]
	}
	return func(run *result.Run) *result.Rank { return ranks[run.Candidate()] }
}

func rankRow(r *result.Result, runs []*result.Run) Row {
	return row("rank", pick(runs, ranksIn(r)), func(rank *result.Rank) string { return Count(int64(rank.Rank)) })
}
