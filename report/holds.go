package report

import (
	"cmp"
	"slices"
	"strings"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

// Hold says at which values of a sweep a variant held. A value holds only if it did in every repeat.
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
		h := holdOf(runs)
		h.Name = r.NameOf(result.Rank{Variant: runs[0].Variant, Set: runs[0].Set})
		holds = append(holds, h)
	}
	return holds
}

func holdOf(runs []*result.Run) Hold {
	ordered := !slices.ContainsFunc(runs, func(run *result.Run) bool { return run.Sweep.Number == nil })
	if ordered {
		slices.SortStableFunc(runs, func(a, b *result.Run) int { return cmp.Compare(a.Offered(), b.Offered()) })
	}
	var values, held []string
	var broken []*result.Run
	for _, repeats := range result.GroupRuns(runs, func(run *result.Run) string { return run.Sweep.Value }) {
		values = append(values, repeats[0].Sweep.Value)
		if i := slices.IndexFunc(repeats, func(run *result.Run) bool { return !judge.Holds(run) }); i >= 0 {
			broken = append(broken, repeats[i])
		} else {
			held = append(held, repeats[0].Sweep.Value)
		}
	}
	h := Hold{Candidate: runs[0].Candidate(), broke: cmp.Or(broken...)}
	switch n := len(held); {
	case n == len(values):
		h.Phrase = "holds at every value tried"
	case n == 0:
		h.Phrase = "holds at no value tried"
	case ordered && slices.Equal(held, values[:n]):
		h.Edge, h.Phrase = held[n-1], "holds up to "+held[n-1]
	case ordered && slices.Equal(held, values[len(values)-n:]):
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
