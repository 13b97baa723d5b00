package retry

import (
	"dlxbench/internal/idmap"
	"dlxbench/scenarios"
)

// Evidence is all that an application can read from a delivery about its earlier failures.
type Evidence struct {
	Header        int64 // its own
	Rejections    int64 // x-death's count for a reject from this queue
	Deaths        int64 // the sum of x-death's counts
	DeathEntries  int64
	DeliveryCount int64
	AcquiredCount int64
	Redelivered   bool
	Holds         int64 // the retries that it made itself, on this delivery
}

// NextHeader is what the application writes into its header when it republishes.
func (e *Evidence) NextHeader() int64 { return e.Header + e.Holds + 1 }

// Rule is one consumer group's on_failure, with what the group remembers.
type Rule struct {
	scenarios.OnFailure
	memory idmap.Map[uint64, int64]
}

// Choice is the step that a failure gets, and the count of earlier failures that chose it.
type Choice struct {
	Step  *scenarios.Step
	Count int64
	Last  bool
}

// Counts is false if Choose needs no evidence.
func (r *Rule) Counts() bool { return len(r.Steps) > 1 }

// Choose goes by what the application believes, which need not be true.
func (r *Rule) Choose(message uint64, e *Evidence) Choice {
	var count int64
	if r.Counts() {
		count = r.count(message, e)
	}
	i := 0
	for left := count; i < len(r.Steps)-1 && left >= int64(r.Steps[i].Times); i++ {
		left -= int64(r.Steps[i].Times)
	}
	if r.Steps[i].Do == scenarios.Crash {
		r.Crashed()
	}
	return Choice{&r.Steps[i], count, i == len(r.Steps)-1}
}

func (r *Rule) count(message uint64, e *Evidence) int64 {
	switch r.Counter {
	case scenarios.CountMemory:
		return idmap.Increment(&r.memory, message) - 1
	case scenarios.CountXDeath:
		return e.Holds + e.Rejections
	case scenarios.CountXDeathSum:
		return e.Holds + e.Deaths
	case scenarios.CountXDeathLength:
		return e.Holds + e.DeathEntries
	case scenarios.CountDeliveryCount:
		return e.Holds + e.DeliveryCount
	case scenarios.CountAcquiredCount:
		return e.Holds + e.AcquiredCount
	case scenarios.CountRedelivered:
		if e.Redelivered {
			return e.Holds + 1
		}
		return e.Holds
	default:
		return e.Holds + e.Header
	}
}

// Succeeded forgets a message that had failed.
func (r *Rule) Succeeded(message uint64) {
	if r.Counter == scenarios.CountMemory {
		r.memory.Delete(message)
	}
}

// Crashed forgets every message.
func (r *Rule) Crashed() {
	if r.Counter == scenarios.CountMemory {
		r.memory.Clear()
	}
}

// Planned is the attempt at which the last of the steps should first be taken.
func Planned(steps []scenarios.Step) int64 {
	planned := int64(1)
	for _, step := range steps[:max(len(steps)-1, 0)] {
		planned += int64(step.Times)
	}
	return planned
}
