package result

import (
	"slices"
	"strings"
)

// Outcome is what a run adds to the verdict of its result: a failure that was expected
// passes, and then a pass fails.
func (r *Run) Outcome() Verdict {
	switch {
	case r.Expect == Fail && r.Verdict == Fail:
		return Pass
	case r.Expect == Fail && r.Verdict == Pass:
		return Fail
	default:
		return r.Verdict
	}
}

// Lost is the number of lost messages, or nil where the census ended too soon to tell.
func (r *Run) Lost() *int64 {
	if !r.Census.Finished && r.Messages.Lost == 0 {
		return nil
	}
	return new(r.Messages.Lost)
}

// Verdict is the worst outcome of the runs, and no better than unknown if any is missing.
func (r *Result) Verdict() Verdict {
	if len(r.Runs) == 0 {
		return Unknown
	}
	if r.Audit != nil {
		return r.Audit.Verdict()
	}
	if r.Tune != nil {
		return r.tunedVerdict()
	}
	verdict := Pass
	if len(r.NotPlayed) > 0 {
		verdict = Unknown
	}
	for _, capacity := range r.Capacity {
		verdict = Worst(verdict, capacity.Outcome())
	}
	for _, run := range r.Runs {
		if !r.Searched() { // trials fail by design
			verdict = Worst(verdict, run.Outcome())
		}
	}
	return verdict
}

// Worst is the verdict of two things together.
func Worst(a, b Verdict) Verdict {
	switch {
	case a == Fail || b == Fail:
		return Fail
	case a == Pass && b == Pass:
		return Pass
	default:
		return Unknown
	}
}

// Severity orders verdicts: 0 for a pass, or for none.
func (v Verdict) Severity() int { return max(slices.Index([]Verdict{Pass, Unknown, Fail}, v), 0) }

// TieMark ends the Why of variants that share a rank.
const TieMark = " (a tie)"

// Phrase is Why without its mark of a tie, for a sentence that names the tie itself.
func (r Rank) Phrase() string { return strings.TrimSuffix(r.Why, TieMark) }

// Recommends tells whether a ranked variant is fit for use, whatever its place.
func (r *Result) Recommends(rank Placing) bool {
	switch {
	case r.Searched():
		return slices.ContainsFunc(r.Capacity, func(c Capacity) bool { return c.Variant == rank.Variant && c.Verdict == Pass })
	case rank.HoldsUpTo != nil:
		return *rank.HoldsUpTo > 0
	default:
		return !slices.ContainsFunc(rank.Runs, func(run *Run) bool { return run.Verdict != Pass })
	}
}
