package result

import (
	"maps"
	"slices"
)

// Rank is a variant's place in the recommendation. Variants that tie share a rank.
type Rank struct {
	Variant string `json:"variant"`
	Set     Set    `json:"set,omitempty"`
	Rank    int    `json:"rank"` // from 1
	Why     string `json:"why"`
	// HoldsUpTo is, in a sweep over a rate, the highest value that held with all below it; 0 if none did.
	HoldsUpTo *float64 `json:"holds_up_to,omitempty"`
	// Value is that of tune's objective, if it was measured.
	Value *float64 `json:"value,omitempty"`
}

// Candidate is as in the runs that it places.
func (r Rank) Candidate() string { return candidate(r.Variant, r.Set) }

// NameOf is a candidate's name, without its variant if all share that.
func (r *Result) NameOf(rank Rank) string {
	if len(rank.Set) > 0 && !slices.ContainsFunc(r.Ranking, func(other Rank) bool { return other.Variant != rank.Variant }) {
		return rank.Set.Short()
	}
	return rank.Candidate()
}

// RunsOf lists the runs that a rank places.
func (r *Result) RunsOf(rank Rank) []*Run {
	return slices.DeleteFunc(slices.Clone(r.Runs), func(run *Run) bool { return run.Variant != rank.Variant || !maps.Equal(run.Set, rank.Set) })
}
