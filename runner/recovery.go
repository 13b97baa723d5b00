package runner

import (
	"math"
	"slices"
	"time"

	"dlxbench/result"
	"dlxbench/scenarios"
)

const (
	// steadySamples before a fault say what normal is.
	steadySamples = 8
	// Goodput is back at goodputBack of normal, and backlog at backlogBack times its normal peak.
	goodputBack = 0.8
	backlogBack = 1.5
	// backlogSlack is the load, as time, that may be in flight at any moment.
	backlogSlack = 50 * time.Millisecond
)

// steadyState is what some samples add up to. Load is messages offered, or seconds where a publisher runs at max.
type steadyState struct {
	known                    bool
	load, processed, backlog float64
}

// recovery follows the samples, and notes when each fault's effects have passed.
type recovery struct {
	recent  ring[steadyState] // from undisturbed times only
	overdue float64           // publishes that are due and not sent
	waiting []*blow
	noticed int
}

func (r *run) followRecovery(s *result.Sample) {
	if len(r.plan.Faults) == 0 {
		return
	}
	rec := &r.recovery
	now := steadyState{known: true, load: s.Span, processed: float64(s.Processed)}
	if s.Offered != nil {
		rec.overdue += *s.Offered - float64(s.Published)
		now.load = *s.Offered
	}
	if r.anyPoisson() {
		rec.overdue = 0 // the schedule strays from its mean, so the lag has to tell
		now.known = s.Published > 0 && r.meters.latestLag < tick || now.load == 0
	}
	now.backlog = max(rec.overdue, 0) + float64(r.unconfirmed(false))
	for _, q := range r.queueList {
		if depth, polled := s.Depth[q.Name]; q.place.Role != scenarios.Dead && !r.mayBeGone(q) {
			now.known, now.backlog = now.known && polled, now.backlog+float64(depth)
		}
	}

	r.chaos.mu.Lock()
	defer r.chaos.mu.Unlock()
	for _, b := range r.chaos.blows[rec.noticed:] {
		b.before, rec.waiting = rec.normal(), append(rec.waiting, b)
	}
	rec.noticed = len(r.chaos.blows)
	if len(rec.waiting) == 0 {
		if rec.recent.push(now); rec.recent.size > steadySamples {
			rec.recent.pop()
		}
		return
	}
	rec.waiting = slices.DeleteFunc(rec.waiting, func(b *blow) bool {
		// Depths are read a little before the sample ends, and must be from after the fault.
		since := result.Duration(s.T) - b.end
		if since < pollLead || !now.isBack(b.before, s.Span, isClosed(r.stopSending)) {
			return false
		}
		b.recovery = new(seconds(since))
		return true
	})
}

func (rec *recovery) normal() (sum steadyState) {
	for i := range rec.recent.size {
		s := rec.recent.at(i)
		sum = steadyState{true, sum.load + s.load, sum.processed + s.processed, max(sum.backlog, s.backlog)}
	}
	return sum
}

func (s steadyState) isBack(normal steadyState, span float64, loadOver bool) bool {
	var expected float64
	if normal.load > 0 && !loadOver {
		expected = normal.processed * s.load / normal.load
	}
	slack := max(5, s.processed/span*backlogSlack.Seconds())
	return s.known && s.backlog <= backlogBack*normal.backlog+slack && s.processed >= goodputBack*expected-math.Sqrt(expected)
}

func (r *run) anyPoisson() bool {
	return slices.ContainsFunc(r.sources, func(s *source) bool { return s.Poisson })
}
