package observe

import (
	"slices"
	"sync/atomic"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/result"
	"dlxbench/runner/internal/meter"
	"dlxbench/scenarios"
)

// Group is what is known of a consumer group.
type Group struct {
	*scenarios.Consumer
	Consumes *Queue
	acks     atomic.Pointer[flow]
	meter.Latencies

	endless               atomic.Bool // its steps never put poison aside
	Timeouts, longestHold atomic.Int64
	metTransient          atomic.Bool

	deliveries, attempts, retries, failures, successes, duplicates        atomic.Int64
	PoisonDeliveries, poisonDuplicates, overCapacity, retriesOverCapacity atomic.Int64
	maxAttempts, maxPoisonAttempts, maxCounter, overrun                   atomic.Int64
	Worked                                                                atomic.Int64 // time that handlers were busy
	heldFor                                                               atomic.Int64 // the part of it in which they held a message, outside any outage
}

func (g *Group) total(handlersBusy float64) result.Consumer {
	takes := func(test func(scenarios.Step) bool) bool { return slices.ContainsFunc(g.OnFailure.Steps, test) }
	return result.Consumer{
		DeadEnd: g.Consumes.poisonLostAt.Load(), AutoAck: g.AutoAck, AcksFirst: takes(func(s scenarios.Step) bool { return s.AckFirst }),
		Nacks:    takes(func(s scenarios.Step) bool { return s.Do == scenarios.Requeue && !s.WithReject }),
		Timeouts: g.Timeouts.Load(), LongestHold: meter.Seconds(time.Duration(g.longestHold.Load())),
		Name: g.Name, Queue: g.Queue, Strategy: g.Strategy, Counter: string(g.OnFailure.Counter), Planned: retry.Planned(g.OnFailure.Steps),
		Busy: min(handlersBusy/float64(g.Count), 1), Slots: g.Prefetch * g.Count, Handlers: g.Count,
		Untried: g.Fail.Poison > 0 && g.maxPoisonAttempts.Load() == 0 || g.Fail.Transient+g.Fail.Random > 0 && !g.metTransient.Load(),
		Overrun: g.overrun.Load(), MaxAttempts: g.maxAttempts.Load(), MaxCounter: g.maxCounter.Load(),
		MaxPoisonAttempts: g.maxPoisonAttempts.Load(), Endless: g.endless.Load() && g.maxPoisonAttempts.Load() > 0,
		Attempts: g.attempts.Load(), Retries: g.retries.Load(),
		OverCapacity: g.overCapacity.Load(), RetriesOverCapacity: g.retriesOverCapacity.Load(),
	}
}

// Held takes a hold that a handler begins, and for how long it will by then have had the delivery.
func (g *Group) Held(hold, unacked time.Duration, inOutage bool) {
	if g.Worked.Add(int64(hold)); !inOutage {
		g.heldFor.Add(int64(hold))
	}
	raise(&g.longestHold, int64(unacked))
}
