package report

import (
	"cmp"
	"slices"
	"strings"

	"dlxbench/internal/judge"
	"dlxbench/internal/rank"
	"dlxbench/result"
)

// Hold words a rank.Hold.
type Hold struct {
	Candidate string
	Name      string // without the variant, if all share it
	// Edge is the last value that held before those that did not, or the first after them. It is "" without such a one.
	Edge   string
	Phrase string // to follow the name: "holds up to 500"
	broke  *result.Run
}

// Holds has one for each variant that a sweep changed.
func Holds(r *result.Result) (holds []Hold) {
	if r.Searched() {
		return nil
	}
	swept := slices.DeleteFunc(slices.Clone(r.Runs), func(run *result.Run) bool { return run.Sweep == nil })
	for _, runs := range result.GroupRuns(swept, (*result.Run).Candidate) {
		h := worded(rank.HoldOf(runs))
		h.Candidate, h.Name = runs[0].Candidate(), r.NameOf(result.Rank{Variant: runs[0].Variant, Set: runs[0].Set})
		holds = append(holds, h)
	}
	return holds
}

func worded(hold rank.Hold) Hold {
	var held []string
	var broken []*result.Run
	for _, step := range hold.Steps {
		if step.Broke == nil {
			held = append(held, step.Value())
		} else {
			broken = append(broken, step.Broke)
		}
	}
	first, broke := hold.UpTo()
	h := Hold{broke: broke}
	switch {
	case len(broken) == 0:
		h.Phrase = "holds at every value tried"
	case len(held) == 0:
		h.Phrase = "holds at no value tried"
	case hold.Ordered && len(first) == len(held):
		h.Edge, h.Phrase = held[len(held)-1], "holds up to "+held[len(held)-1]
	case hold.Ordered && hold.Steps[len(broken)].Value() == held[0]:
		h.Edge, h.Phrase, h.broke = held[0], "holds from "+held[0]+" up", broken[len(broken)-1]
	default:
		h.Phrase = "holds only at " + strings.Join(held, ", ")
	}
	return h
}

// holdNotes leaves out the variants of which the recommendation has said it.
func holdNotes(r *result.Result) (notes []string) {
	if len(r.Ranking) > 0 && len(r.Ranking) <= maxCosts && r.Ranking[0].HoldsUpTo != nil {
		return nil
	}
	for _, h := range Holds(r) {
		note := h.Name + " " + h.Phrase
		if run := h.broke; run != nil {
			note += ": at " + result.PathEnd(run.Sweep.Path) + "=" + run.Sweep.Value + " " + cmp.Or(judge.Strain(run), "it "+reasonOf(run))
		}
		notes = append(notes, note+".")
	}
	return notes
}
