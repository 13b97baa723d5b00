package retry

import (
	"slices"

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
