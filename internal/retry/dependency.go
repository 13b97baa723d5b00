package retry

import (
	"sync/atomic"
	"time"
)

// dependencyBurst is how far ahead of its rate a dependency lets calls run.
const dependencyBurst = 100 * time.Millisecond

// Dependency admits calls at a fixed rate (the generic cell rate algorithm).
type Dependency struct {
	interval time.Duration // 0 admits all
	booked   atomic.Int64  // the time up to which its capacity is used
}

// NewDependency takes perSecond calls a second, or all if that is 0.
func NewDependency(perSecond float64) *Dependency {
	if perSecond == 0 {
		return &Dependency{}
	}
	return &Dependency{interval: time.Duration(float64(time.Second) / perSecond)}
}

// Admits takes a call, or turns it away.
func (d *Dependency) Admits(now time.Duration) bool {
	for d.interval > 0 {
		booked := d.booked.Load()
		if time.Duration(booked) > now+dependencyBurst {
			return false
		}
		if d.booked.CompareAndSwap(booked, int64(max(time.Duration(booked), now)+d.interval)) {
			break
		}
	}
	return true
}
