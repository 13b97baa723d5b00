package runner

import (
	"context"
	"time"

	"dlxbench/scenarios"
)

const (
	// expirySlack is added to a deadline that cannot be watched.
	expirySlack   = 500 * time.Millisecond
	answerTimeout = 5 * time.Second
)

// still tells whether nothing can move before the deadline, apart from poison that is looping for ever.
func (s *set) still(deadline time.Duration) (still, looping bool) {
	if s.unconfirmed(false) > 0 || s.republishing.Load() > 0 || s.replaying.Load() > 0 {
		return false, false
	}
	for _, g := range s.consumers {
		if g.queue.subscribers.Load() < int64(g.Count) && !g.queue.gone.Load() {
			return false, false // the broker may not have taken back what they held
		}
		if g.loopsPoison && g.poisonDeliveries.Load() > 0 {
			looping = true
			if g.busy.Load() > 0 {
				return false, false
			}
			continue
		}
		if g.queue.held.Load() > 0 || g.queue.readyOrUnknown() {
			return false, false
		}
	}
	for _, q := range s.queueList {
		if q.Expires > 0 && !q.consumed && q.Expires < deadline && s.now() < q.Expires+expirySlack {
			return false, false
		}
		if !q.place.Expires || q.TTL != nil && *q.TTL > deadline && !q.place.OwnExpirations {
			continue
		}
		if due := time.Duration(q.lastDue.Load()); q.readyOrUnknown() || due > 0 && s.now() < due+expirySlack {
			return false, false
		}
	}
	return true, looping
}

// moved is a number that changes while anything but a poison loop is going on.
func (s *set) moved() int64 {
	moved := s.census.sightings.Load()
	for _, g := range s.consumers {
		moved += g.progress.Load()
	}
	// Dead-lettering has no flow control: a queue may go on taking in dead letters long after they were sent.
	for _, q := range s.poller.queues {
		if depth, _ := q.lastDepth(); q.place.Role == scenarios.Dead {
			moved += depth
		}
	}
	return moved
}

// depthsLast is for how long a depth stands before the next poll of its queue is overdue.
func (s *set) depthsLast() time.Duration {
	return tick * time.Duration(2+len(s.poller.queues)/pollsPerTick)
}

func (s *set) setMode(m mode) {
	s.currentMode.Store(int32(m))
	for _, g := range s.consumers {
		g.wakeAll()
	}
}

// freeze stops the handlers and the replays.
func (s *set) freeze() {
	s.setMode(frozen)
	s.endWork()
	close(s.stopWorking)
}

// quieten gives the last publishes a moment to be confirmed, ends the publishers and takes the final depths.
func (s *set) quieten(ctx context.Context) {
	for deadline := s.now() + answerTimeout; sleep(ctx, censusPause) && s.now() < deadline; {
		if s.unconfirmed(false) == 0 && s.republishing.Load() == 0 {
			break
		}
	}
	// A publish confirmed after the census would read as lost.
	s.cutPublishers()
	s.publishersRunning.Wait()
	close(s.stopPolling)
	select {
	case <-s.finalDepths:
	case <-time.After(answerTimeout + time.Duration(len(s.poller.queues))*5*time.Millisecond):
	}
}

// dismiss lets every client leave, and calls disconnect if one takes long. It returns false if a missing message may have gone with one.
func (s *set) dismiss(disconnect func()) (handedOverAll bool) {
	close(s.leave)
	limit := time.AfterFunc(leaveTimeout, disconnect)
	defer limit.Stop()
	s.publishersRunning.Wait()
	s.othersRunning.Wait()
	for _, p := range s.publishers {
		s.neverSent(p.source, p.pacer)
	}
	return s.censusGaps.Load() == 0 || !s.anyMissing()
}
