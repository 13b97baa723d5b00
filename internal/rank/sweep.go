package rank

import (
	"cmp"
	"slices"
	"strings"

	"dlxbench/internal/judge"
	"dlxbench/internal/notation"
	"dlxbench/result"
)

// hold is how far up a sweep over a rate a variant held.
type hold struct {
	upTo  float64       // 0 if not even the lowest rate held
	runs  []*result.Run // those up to there
	broke *result.Run   // the first that did not hold; nil if all did
}

// sweepsRate is false for the value max, which has no place among the numbers.
func sweepsRate(r *result.Run) bool {
	return r.Offered() > 0 && strings.HasSuffix("."+r.Sweep.Path, ".rate")
}

// holdOf takes a rate to hold only if it did in every repeat, and so did all lower ones.
func holdOf(runs []*result.Run) *hold {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r *result.Run) bool { return !sweepsRate(r) })
	slices.SortStableFunc(runs, func(a, b *result.Run) int { return cmp.Compare(a.Offered(), b.Offered()) })
	var h hold
	for _, repeats := range result.GroupRuns(runs, (*result.Run).Offered) {
		if i := slices.IndexFunc(repeats, func(r *result.Run) bool { return !judge.Holds(r) }); i >= 0 {
			h.broke = repeats[i]
			break
		}
		h.upTo, h.runs = repeats[0].Offered(), append(h.runs, repeats...)
	}
	return &h
}

func (h *hold) String() string {
	if h.broke == nil {
		return "holds up to " + perSecond(h.upTo) + " (the highest rate tried)"
	}
	limit := " (at " + perSecond(h.broke.Offered()) + " " + cmp.Or(judge.Strain(h.broke), "it "+judge.Reason(h.broke, checkText)) + ")"
	if h.upTo == 0 {
		return "holds no rate" + limit
	}
	return "holds up to " + perSecond(h.upTo) + limit
}

func perSecond(rate float64) string { return notation.RoundedRate(rate) + "/s" }
