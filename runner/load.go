package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dlxbench/result"
	"dlxbench/scenarios"
)

const (
	interruptedDrain = 2 * time.Second
	// stuckFor is how long a poison loop must turn with nothing else moving before the drain gives it up.
	stuckFor = time.Second
	// expirySlack is added to a deadline that cannot be watched.
	expirySlack = 500 * time.Millisecond
)

var (
	errInterrupted = errors.New("interrupted")
	errBacklog     = errors.New("the backlog passed max_backlog")
	errFailed      = errors.New("a client or a fault failed") // run.failures has why
	errBrokerGone  = errors.New("the broker stopped answering")
)

// watch takes samples until done, the deadline, or a reason to stop, which it returns.
func (r *run) watch(interrupt context.Context, deadline time.Duration, done func() bool) error {
	timer := time.NewTimer(never)
	for !done() && r.now() < deadline {
		nextSample := (r.sampler.last.at/tick + 1) * tick
		wake := min(nextSample, deadline)
		if r.now() < r.scheduleEnd {
			wake = min(wake, r.scheduleEnd)
		}
		timer.Reset(wake - r.now())
		select {
		case <-timer.C:
		case <-r.publisherDone:
		case <-r.failing:
			return errFailed
		case <-interrupt.Done():
			return errInterrupted
		}
		if r.now() >= nextSample {
			r.sample()
			if err := r.guard(); err != nil {
				return err
			}
		}
	}
	return nil
}

// guard bounds a run whose broker no longer answers, or fills up.
func (r *run) guard() error {
	if r.chaos.silencing.Load() > 0 {
		r.lastContact.Store(int64(r.now()))
		r.lastConfirm.Store(int64(r.now()))
	}
	if r.now()-time.Duration(r.lastContact.Load()) > r.options.Patience {
		return fmt.Errorf("%w for %v", errBrokerGone, r.options.Patience)
	}
	if r.unconfirmed(false) == 0 {
		r.lastConfirm.Store(int64(r.now()))
	} else if r.plan.Duration == 0 && !isClosed(r.stopSending) && r.now()-time.Duration(r.lastConfirm.Load()) > 2*r.options.Patience {
		return fmt.Errorf("the broker confirmed no publish for %v; it may be under an alarm", 2*r.options.Patience)
	}
	if r.weighBacklog() {
		return fmt.Errorf("%w (%d bytes)", errBacklog, r.plan.MaxBacklog)
	}
	return nil
}

func (r *run) unconfirmed(onlyAtMax bool) (count int64) {
	for _, s := range r.sources {
		if s.Max || !onlyAtMax {
			count += s.unconfirmed.Load()
		}
	}
	return count
}

// publish lets the publishers send, and closes the window over which rates are taken.
func (r *run) publish(interrupt context.Context) error {
	var deadline time.Duration
	for _, s := range r.sources {
		deadline = max(deadline, min(s.end, never-catchUp)+catchUp)
	}
	limit := r.scheduleEnd
	if r.anyAtMax() {
		limit = max(limit, r.plan.Duration)
	}
	r.enter(result.Publishing, limit)
	// A publisher at max is paced by its confirms, so its window ends with the last one.
	err := r.watch(interrupt, deadline, func() bool {
		return r.sending.Load() == 0 && r.unconfirmed(true) == 0 && r.now() >= r.scheduleEnd
	})
	allSent := r.sending.Load() == 0
	close(r.stopSending)
	r.inWindow = r.counts()
	r.scheduleEnd = min(r.scheduleEnd, r.inWindow.at)
	if err == nil && allSent && !r.anyAtMax() && r.inWindow.at-r.scheduleEnd < catchUp {
		// Our own waking is no part of the window.
		r.inWindow.at = r.scheduleEnd
		for _, s := range r.sources {
			r.inWindow.at = max(r.inWindow.at, time.Duration(s.lastSent.Load()))
		}
	}
	return err
}

// drain waits until nothing more can settle, for at most limit.
func (r *run) drain(interrupt context.Context, limit time.Duration) error {
	r.enter(result.Draining, limit)
	deadline := r.now() + limit
	var progress, round int64 = -1, 0
	var since time.Duration
	return r.watch(interrupt, deadline, func() bool {
		still, looping := r.still(deadline)
		moved := r.sightings.Load()
		for _, g := range r.crews {
			moved += g.progress.Load()
		}
		// Dead-lettering has no flow control: a queue may go on taking in dead letters long after they were sent.
		for _, q := range r.polled {
			if q.place.Role == scenarios.Dead {
				moved += q.lastDepth()
			}
		}
		if !still || moved != progress {
			progress, round, since = moved, r.pollRounds.Load(), r.now()
			return false
		}
		// Depths are read one by one, so only a whole further round shows that nothing was on its way.
		return r.pollRounds.Load() >= round+2 && (!looping || r.now()-since >= stuckFor)
	})
}

// still tells whether nothing can move before the deadline, apart from poison that is looping for ever.
func (r *run) still(deadline time.Duration) (still, looping bool) {
	if r.unconfirmed(false) > 0 || r.republishing.Load() > 0 || r.replaying.Load() > 0 || r.chaos.unfinished.Load() > 0 {
		return false, false
	}
	for _, g := range r.crews {
		if g.queue.subscribers.Load() < int64(g.Count) && !g.queue.isGone() {
			return false, false // the broker may not have taken back what they held
		}
		if g.loopsPoison && g.poisonDeliveries.Load() > 0 {
			looping = true
			if g.queue.busy.Load() > 0 {
				return false, false
			}
			continue
		}
		if g.queue.held.Load() > 0 || g.queue.readyOrUnknown() {
			return false, false
		}
	}
	for _, q := range r.queueList {
		if q.Expires > 0 && len(r.topology.Consumers(q.Name)) == 0 && q.Expires < deadline && r.now() < q.Expires+expirySlack {
			return false, false
		}
		if !q.place.Expires || q.TTL != nil && *q.TTL > deadline && !q.place.OwnExpirations {
			continue
		}
		if due := time.Duration(q.lastDue.Load()); q.readyOrUnknown() || due > 0 && r.now() < due+expirySlack {
			return false, false
		}
	}
	return true, looping
}

func (q *queue) lastDepth() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.depths.depth
}

func (q *queue) readyOrUnknown() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.polled() && (!q.depths.known || q.depths.ready > 0)
}
