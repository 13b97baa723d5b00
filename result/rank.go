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
func (r *Result) NameOf(rank Rank) string { return rank.name(r.ranksOnly(rank.Variant)) }

func (r *Result) ranksOnly(variant string) bool {
	return !slices.ContainsFunc(r.Ranking, func(rank Rank) bool { return rank.Variant != variant })
}

func (r Rank) name(variantIsShared bool) string {
	if len(r.Set) > 0 && variantIsShared {
		return r.Set.Short()
	}
	return r.Candidate()
}

func (r Rank) places(run *Run) bool { return run.Variant == r.Variant && maps.Equal(run.Set, r.Set) }

// Placing is a rank with its name, and the runs that it places.
type Placing struct {
	Rank
	Name string
	Runs []*Run
}

// Placings follow the ranking. They take one pass over the runs, of which a tuning may have thousands.
func (r *Result) Placings() (placings []Placing) {
	if len(r.Ranking) == 0 {
		return nil
	}
	runs := map[string][]*Run{}
	for _, run := range r.Runs {
		name := run.Candidate()
		runs[name] = append(runs[name], run)
	}
	shared := r.ranksOnly(r.Ranking[0].Variant)
	for _, rank := range r.Ranking {
		// Short names of different paths may be alike.
		own := slices.DeleteFunc(slices.Clone(runs[rank.Candidate()]), func(run *Run) bool { return !rank.places(run) })
		placings = append(placings, Placing{rank, rank.name(shared), own})
	}
	return placings
}
