package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/client"
	"dlxbench/runner/internal/observe"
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
	timer := time.NewTimer(await.Never)
	for !done() && r.Now() < deadline {
		nextSample := (r.progress.sampledAt/observe.Tick + 1) * observe.Tick
		wake := min(nextSample, deadline)
		if r.Now() < r.Window.ScheduleEnd {
			wake = min(wake, r.Window.ScheduleEnd)
		}
		timer.Reset(wake - r.Now())
		select {
		case <-timer.C:
		case <-r.clients.PublisherDone:
		case <-r.failures.added:
			return errFailed
		case <-interrupt.Done():
			return errInterrupted
		}
		if r.Now() >= nextSample {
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
	if r.faults.Silencing.Load() > 0 {
		r.clients.LastContact.Store(int64(r.Now()))
		r.clients.LastConfirm.Store(int64(r.Now()))
	}
	if r.Now()-time.Duration(r.clients.LastContact.Load()) > r.options.Patience {
		return fmt.Errorf("%w for %v", errBrokerGone, r.options.Patience)
	}
	if r.Unconfirmed(false) == 0 {
		r.clients.LastConfirm.Store(int64(r.Now()))
	} else if r.Plan.Duration == 0 && !await.IsClosed(r.clients.StopSending) && r.Now()-time.Duration(r.clients.LastConfirm.Load()) > 2*r.options.Patience {
		return fmt.Errorf("the broker confirmed no publish for %v; it may be under an alarm", 2*r.options.Patience)
	}
	if r.WeighBacklog() {
		return fmt.Errorf("%w (%d bytes)", errBacklog, r.Plan.MaxBacklog)
	}
	return nil
}

// publish lets the publishers send, and closes the window over which rates are taken.
func (r *run) publish(interrupt context.Context) error {
	var deadline time.Duration
	for _, s := range r.Sources {
		deadline = max(deadline, min(s.End, await.Never-client.CatchUp)+client.CatchUp)
	}
	limit := r.Window.ScheduleEnd
	if r.AnyAtMax() {
		limit = max(limit, r.Plan.Duration)
	}
	r.enter(result.Publishing, limit)
	// A publisher at max is paced by its confirms, so its window ends with the last one.
	err := r.watch(interrupt, deadline, func() bool {
		return r.clients.Sending.Load() == 0 && r.Unconfirmed(true) == 0 && r.Now() >= r.Window.ScheduleEnd
	})
	allSent := r.clients.Sending.Load() == 0
	close(r.clients.StopSending)
	r.EndPublishing(err == nil && allSent, client.CatchUp)
	return err
}

// drain waits until nothing more can settle, for at most limit.
func (r *run) drain(interrupt context.Context, limit time.Duration) error {
	r.enter(result.Draining, limit)
	deadline := r.Now() + limit
	var last, round int64 = -1, 0
	var since time.Duration
	return r.watch(interrupt, deadline, func() bool {
		still, looping := r.clients.Still(deadline)
		idle, endless, worked := r.services.Still()
		if endless {
			still, idle, looping = true, true, true
		}
		still, moved := still && idle && r.faults.Unfinished.Load() == 0, r.clients.Moved()+worked
		if !still || moved != last {
			last, round, since = moved, r.clients.PollRounds.Load(), r.Now()
			return false
		}
		// Depths are read one by one, so only a whole further round shows that nothing was on its way.
		return r.clients.PollRounds.Load() >= round+2 && (!looping || r.Now()-since >= stuckFor)
	})
}
