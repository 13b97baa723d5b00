package capacity

import "math"

const (
	// trusted is how far outside the bracket an aim may lie, beyond the precision, before it counts as wrong.
	trusted = 1.2
	// roundingRoom keeps two rounded rates within the precision.
	roundingRoom = 1.002
)

// aimedRate is the next rate by the latest aim, or false where the search has to do without.
// It tries just below the aim, and then one precision further: up if that held, and down if not.
// After that each step is twice as long, so a near miss costs little.
func (s *Search) aimedRate() (float64, bool) {
	best, slack := s.best(), trusted*(1+s.Precision)
	step := math.Pow((1+s.Precision)/roundingRoom, math.Exp2(float64(max(s.aimed-2, 0))))
	low, high := best*step, math.Inf(1)
	if s.failedAt > 0 {
		high = s.failedAt / step
	}
	// A trial at the limit itself is a toss-up, and one that fails its repeat costs the most.
	rate := min(max(s.aim.Rate*(1-s.Precision/4), low), high)
	if rate > low && rate*math.Sqrt(step) > high {
		rate = high // which closes the bracket if it holds
	}
	switch {
	case s.aim.Rate == 0, s.narrow(), low > high, step > stride:
		return 0, false
	case s.aim.Rate*slack < best, s.failedAt > 0 && s.aim.Rate > s.failedAt*slack:
		return 0, false
	case !s.aim.Safe && best > 0 && rate > best*stride:
		return 0, false // the broker may give out first, and leave a wider bracket than steps would
	default:
		return round(min(max(rate, lowestRate), highestRate)), true
	}
}
