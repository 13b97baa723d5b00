package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dlxbench/result"
)

const (
	interruptedDrain = 2 * time.Second
	// stuckFor is how long a poison loop must turn with nothing else moving before the drain gives it up.
	stuckFor = time.Second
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
		nextSample := (r.progress.sampledAt/tick + 1) * tick
		wake := min(nextSample, deadline)
		if r.now() < r.window.scheduleEnd {
			wake = min(wake, r.window.scheduleEnd)
		}
		timer.Reset(wake - r.now())
		select {
		case <-timer.C:
		case <-r.clients.publisherDone:
		case <-r.failures.added:
			return errFailed
		case <-interrupt.Done():
			return errInterrupted
		}
		if r.now() >= nextSample {
			r.takeSample()
			if err := r.guard(); err != nil {
				return err
			}
		}
	}
	return nil
}

// guard bounds a run whose broker no longer answers, or fills up.
func (r *run) guard() error {
	if r.faults.silencing.Load() > 0 {
		r.clients.lastContact.Store(int64(r.now()))
		r.clients.lastConfirm.Store(int64(r.now()))
	}
	if r.now()-time.Duration(r.clients.lastContact.Load()) > r.options.Patience {
		return fmt.Errorf("%w for %v", errBrokerGone, r.options.Patience)
	}
	if r.unconfirmed(false) == 0 {
		r.clients.lastConfirm.Store(int64(r.now()))
	} else if r.plan.Duration == 0 && !isClosed(r.clients.stopSending) && r.now()-time.Duration(r.clients.lastConfirm.Load()) > 2*r.options.Patience {
		return fmt.Errorf("the broker confirmed no publish for %v; it may be under an alarm", 2*r.options.Patience)
	}
	if r.weighBacklog() {
		return fmt.Errorf("%w (%d bytes)", errBacklog, r.plan.MaxBacklog)
	}
	return nil
}

// publish lets the publishers send, and closes the window over which rates are taken.
func (r *run) publish(interrupt context.Context) error {
	var deadline time.Duration
	for _, s := range r.sources {
		deadline = max(deadline, min(s.end, never-catchUp)+catchUp)
	}
	limit := r.window.scheduleEnd
	if r.anyAtMax() {
		limit = max(limit, r.plan.Duration)
	}
	r.enter(result.Publishing, limit)
	// A publisher at max is paced by its confirms, so its window ends with the last one.
	err := r.watch(interrupt, deadline, func() bool {
		return r.clients.sending.Load() == 0 && r.unconfirmed(true) == 0 && r.now() >= r.window.scheduleEnd
	})
	allSent := r.clients.sending.Load() == 0
	close(r.clients.stopSending)
	r.endPublishing(err == nil && allSent, catchUp)
	return err
}

// drain waits until nothing more can settle, for at most limit.
func (r *run) drain(interrupt context.Context, limit time.Duration) error {
	r.enter(result.Draining, limit)
	deadline := r.now() + limit
	var last, round int64 = -1, 0
	var since time.Duration
	return r.watch(interrupt, deadline, func() bool {
		still, looping := r.clients.still(deadline)
		still, moved := still && r.faults.unfinished.Load() == 0, r.clients.moved()
		if !still || moved != last {
			last, round, since = moved, r.clients.pollRounds.Load(), r.now()
			return false
		}
		// Depths are read one by one, so only a whole further round shows that nothing was on its way.
		return r.clients.pollRounds.Load() >= round+2 && (!looping || r.now()-since >= stuckFor)
	})
}
