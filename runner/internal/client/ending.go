package client

import (
	"context"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/observe"
	"dlxbench/scenarios"
)

const (
	// expirySlack is added to a deadline that cannot be watched.
	expirySlack   = 500 * time.Millisecond
	answerTimeout = 5 * time.Second
)

// Still tells whether nothing can move before the deadline, apart from poison that is looping for ever.
func (s *Set) Still(deadline time.Duration) (still, looping bool) {
	if s.Unconfirmed(false) > 0 || s.republishing.Load() > 0 || s.replaying.Load() > 0 {
		return false, false
	}
	for _, g := range s.Consumers {
		if g.Consumes.Subscribers.Load() < int64(g.Count) && !g.Consumes.Gone.Load() {
			return false, false // the broker may not have taken back what they held
		}
		if g.loopsPoison && g.PoisonDeliveries.Load() > 0 {
			looping = true
			if g.busy.Load() > 0 {
				return false, false
			}
			continue
		}
		if g.Consumes.Held.Load() > 0 || g.Consumes.ReadyOrUnknown() {
			return false, false
		}
	}
	for _, q := range s.Queues() {
		if q.Expires > 0 && !q.Consumed() && !q.Place().Redeclared && q.Expires < deadline && s.Now() < q.Expires+expirySlack {
			return false, false
		}
		if q.Delayed.Load() > 0 && q.DelayedRetry.Min <= deadline && s.Now() < time.Duration(q.LastDue.Load())+expirySlack {
			return false, false
		}
		if !q.Place().Expires || q.TTL != nil && *q.TTL > deadline && !q.Place().OwnExpirations {
			continue
		}
		if due := time.Duration(q.LastDue.Load()); q.ReadyOrUnknown() || due > 0 && s.Now() < due+expirySlack {
			return false, false
		}
	}
	return true, looping
}

// Moved is a number that changes while anything but a poison loop is going on.
func (s *Set) Moved() int64 {
	moved := s.Census.Sightings.Load()
	for _, g := range s.Consumers {
		moved += g.progress.Load()
	}
	// Dead-lettering has no flow control: a queue may go on taking in dead letters long after they were sent.
	for _, q := range s.Polled() {
		if depth, _ := q.LastDepth(); q.Place().Role == scenarios.Dead {
			moved += depth
		}
	}
	return moved
}

// DepthsLast is for how long a depth stands before the next poll of its queue is overdue.
func (s *Set) DepthsLast() time.Duration {
	return observe.Tick * time.Duration(2+len(s.Polled())/pollsPerTick)
}

func (s *Set) setMode(m mode) {
	s.currentMode.Store(int32(m))
	for _, g := range s.Consumers {
		g.wakeAll()
	}
}

// Freeze stops the handlers and the replays.
func (s *Set) Freeze() {
	s.setMode(frozen)
	s.EndWork()
	close(s.stopWorking)
}

// Quieten gives the last publishes a moment to be confirmed, ends the publishers and takes the final depths.
func (s *Set) Quieten(ctx context.Context) {
	for deadline := s.Now() + answerTimeout; await.Sleep(ctx, censusPause) && s.Now() < deadline; {
		if s.Unconfirmed(false) == 0 && s.republishing.Load() == 0 {
			break
		}
	}
	// A publish confirmed after the census would read as lost.
	s.cutPublishers()
	s.publishersRunning.Wait()
	close(s.stopPolling)
	select {
	case <-s.finalDepths:
	case <-time.After(answerTimeout + time.Duration(len(s.Polled()))*5*time.Millisecond):
	}
}

// Dismiss lets every client leave, and calls disconnect if one takes long. It returns false if a missing message may have gone with one.
func (s *Set) Dismiss(disconnect func()) (handedOverAll bool) {
	close(s.leave)
	limit := time.AfterFunc(leaveTimeout, disconnect)
	defer limit.Stop()
	s.publishersRunning.Wait()
	s.othersRunning.Wait()
	for _, p := range s.publishers {
		s.NeverSent(p.Source, p.pacer)
	}
	return s.censusGaps.Load() == 0 || !s.AnyMissing()
}
