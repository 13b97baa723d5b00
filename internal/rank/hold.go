package rank

import (
	"cmp"
	"slices"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

// Hold says at which values of a sweep one variant held.
type Hold struct {
	Steps   []Step
	Ordered bool // every value is a number, and the steps rise; else they are in the order of play
}

// Step is one value of a sweep, which holds only if it did in every repeat.
type Step struct {
	Runs  []*result.Run
	Broke *result.Run // the first that did not hold; nil if all did
}

// Value is as typed.
func (s Step) Value() string { return s.Runs[0].Sweep.Value }

// HoldOf takes runs of one variant that each have a sweep.
func HoldOf(runs []*result.Run) Hold {
	h := Hold{Ordered: !slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Sweep.Number == nil })}
	values := result.GroupRuns(runs, func(r *result.Run) string { return r.Sweep.Value })
	if h.Ordered {
		values = result.GroupRuns(runs, (*result.Run).Offered) // one number may be typed in two ways
		slices.SortFunc(values, func(a, b []*result.Run) int { return cmp.Compare(a[0].Offered(), b[0].Offered()) })
	}
	for _, repeats := range values {
		step := Step{Runs: repeats}
		if i := slices.IndexFunc(repeats, func(r *result.Run) bool { return !judge.Holds(r) }); i >= 0 {
			step.Broke = repeats[i]
		}
		h.Steps = append(h.Steps, step)
	}
	return h
}

// UpTo gives the steps before the first that broke, and the run that broke it, or nil.
func (h Hold) UpTo() (held []Step, broke *result.Run) {
	for i, step := range h.Steps {
		if step.Broke != nil {
			return h.Steps[:i], step.Broke
		}
	}
	return h.Steps, nil
}
