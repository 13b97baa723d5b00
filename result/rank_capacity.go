package result

import "cmp"

// rankCapacities orders searches by the rate that held.
func rankCapacities(searches []Capacity) []Rank {
	if len(searches) < 2 {
		return nil
	}
	rate := func(c Capacity) float64 { return *cmp.Or(c.Rate, new(-1.0)) }
	bracketsOverlap := func(leader, other Capacity) bool {
		return rate(other) == rate(leader) || rate(other) > 0 && other.FailedAt != nil && *other.FailedAt > rate(leader)
	}
	places := clusters(searches, func(a, b Capacity) int { return cmp.Compare(rate(b), rate(a)) }, bracketsOverlap)
	return ranks(places, func(c Capacity) Rank {
		why := "sustains " + perSecond(rate(c))
		switch {
		case c.Rate == nil:
			why = "has no known capacity"
		case *c.Rate == 0:
			why = "sustains no rate"
		case c.FailedAt == nil:
			why = "sustains at least " + perSecond(*c.Rate)
		}
		return Rank{Variant: c.Variant, Why: why}
	})
}
