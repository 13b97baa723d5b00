// Package capacity decides which publish rate to try next, and what a trial shows. It is
// pure: playing the trials is left to its caller.
package capacity

import (
	"math"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

const (
	// MaxTrials bounds the search for one variant. Aimed trials come on top, so that a wrong aim cannot cost the answer.
	MaxTrials = 14
	// stride is the factor by which the search steps until it has a bracket.
	stride = 4
	// The range of rates that is searched.
	lowestRate, highestRate = 1, 2_000_000
)

// Search brackets a variant's capacity, by aim where it has one, bisects the bracket, and confirms its lower end.
type Search struct {
	Variant   string
	Start     float64
	Precision float64 // the widest bracket, as a share of its lower end
	AtLeast   float64
	Expect    result.Verdict

	trials   int
	aimed    int // those of trials that aimedRate chose
	aim      Aim
	passes   map[float64]int
	failedAt float64 // the lowest rate that failed; 0 if none has
	failure  Failure
}

// best is the highest rate that has passed below every failure; 0 if none has.
func (s *Search) best() (best float64) {
	for rate := range s.passes {
		if s.failedAt == 0 || rate < s.failedAt {
			best = max(best, rate)
		}
	}
	return best
}

// Next returns the rate to try, or false when the search is over.
func (s *Search) Next() (float64, bool) {
	best, unaimed := s.best(), s.trials-s.aimed
	aimed, canAim := s.aimedRate()
	switch {
	case s.trials == 0:
		return round(min(max(s.Start, lowestRate), highestRate)), true
	case unaimed == MaxTrials, s.nothingHolds(), s.confirmed():
		return 0, false
	case canAim:
		return aimed, true
	case best == 0:
		return round(max(s.failedAt/stride, lowestRate)), true
	case s.narrow(), unaimed == MaxTrials-1:
		return best, true
	case s.failedAt == 0, s.failedAt > best*stride*stride:
		return round(min(best*stride, highestRate)), true
	default:
		return round(math.Sqrt(best * s.failedAt)), true
	}
}

// Confirms tells whether a rate has held before.
func (s *Search) Confirms(rate float64) bool { return s.passes[rate] > 0 }

func (s *Search) nothingHolds() bool {
	return s.failure.AtAnyRate || s.failedAt > 0 && s.failedAt <= lowestRate
}

func (s *Search) narrow() bool {
	best := s.best()
	return best == highestRate || s.failedAt > 0 && s.failedAt <= best*(1+s.Precision)
}

func (s *Search) confirmed() bool { return s.narrow() && s.passes[s.best()] >= 2 }

// Record takes the outcome of the trial that Next gave: no failure if the rate held. A rate that fails even once does not hold.
func (s *Search) Record(rate float64, failure *Failure, aim Aim) {
	if _, wasAimed := s.aimedRate(); wasAimed {
		s.aimed++
	}
	// A failure shows more of the limit than a rate that held.
	if s.trials++; failure != nil || s.failedAt == 0 {
		s.aim = aim
	}
	if failure != nil {
		s.failedAt, s.failure = rate, *failure
		return
	}
	if s.passes == nil {
		s.passes = map[float64]int{}
	}
	s.passes[rate]++
}

// Outcome is what the trials so far show.
func (s *Search) Outcome() result.Capacity {
	c := result.Capacity{
		Variant: s.Variant, Trials: s.trials, AtLeast: s.AtLeast, Expect: s.Expect,
		Failure: s.failure.What, LimitedBy: s.failure.Limit, Verdict: result.Unknown,
	}
	if s.failedAt > 0 {
		c.FailedAt = new(s.failedAt)
	}
	best := s.best()
	switch {
	case s.nothingHolds() && s.failure.Undecided:
	case s.nothingHolds():
		c.Rate, c.Verdict = new(0.0), result.Fail
	case best > 0:
		c.Rate, c.Confirmed = &best, s.confirmed()
		if c.Confirmed && best >= s.AtLeast {
			c.Verdict = result.Pass
		} else if s.failedAt > 0 && (c.Confirmed || s.failedAt <= s.AtLeast) && c.LimitedBy != result.ByHarness {
			c.Verdict = result.Fail
		}
	}
	return c
}

// round keeps four digits, so that a rate reads as it was played.
func round(rate float64) float64 { return notation.Significant(rate, 4) }
