package retry

import (
	"slices"
	"time"

	"dlxbench/scenarios"
)

// Slowings are the consumer-slow faults that are under way.
type Slowings []*scenarios.Fault

// Remove ends one.
func (s *Slowings) Remove(f *scenarios.Fault) {
	i := slices.Index(*s, f)
	*s = slices.Delete(*s, i, i+1)
}

// Slowest is the one with the longest mean, which overrules the others; nil if there is none.
func (s *Slowings) Slowest() (slowest *scenarios.Fault) {
	for _, f := range *s {
		if slowest == nil || f.Work > slowest.Work {
			slowest = f
		}
	}
	return slowest
}

// WorkOf is how long a group's attempts take under a slowing, which may be nil.
func WorkOf(c *scenarios.Consumer, slowing *scenarios.Fault) (time.Duration, scenarios.Spread) {
	if slowing != nil {
		return slowing.Work, slowing.Spread
	}
	return c.Work, c.Spread
}
