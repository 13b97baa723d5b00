package observe

import (
	"strconv"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/meter"
)

// NoExpiration is that of a message with none of its own.
const NoExpiration = -1

// stamp is when a message was sent on a flow after which it can expire. Faults can leave
// two copies of a message under way, so a stamp also says which copy it is for.
type stamp struct {
	flow       *flow // nil for no stamp
	at         time.Duration
	Expiration time.Duration
	deaths     int32 // the sum of its x-death counts when it was rejected
	Round      uint8 // in its preamble
	requeued   bool  // a consumer has seen it since, and put it back
}

func (s stamp) nominal(wait routing.Wait) time.Duration {
	if s.Expiration == NoExpiration {
		return wait.Nominal(nil)
	}
	return wait.Nominal(&s.Expiration)
}

// Move is a message on its way along a flow.
type Move struct {
	ID   ledger.ID
	cell ledger.Cell
	stamp
	delay, scheduled time.Duration // of a delayed retry
}

// Waits tells whether the message waits after the move, so that its write must be reported.
func (m *Move) Waits() bool {
	return m.delay > 0 || len(m.flow.Waits) > 0 && m.flow.Move != result.MoveRequeue
}

// Written is called just before the write that makes a move.
func (r *Reporter) Written(m *Move, now time.Duration) {
	if !m.Waits() {
		return
	}
	if m.delay > 0 {
		r.beginDelay(m, now)
		return
	}
	id, s := m.ID, m.stamp
	s.at = now
	for _, wait := range s.flow.Waits {
		q := r.Queue(wait.Queue)
		if !q.Polled() && wait.Untouched {
			raise(&q.LastDue, int64(s.at+s.nominal(wait)))
		}
		r.trace(event{at: s.at, name: "wait", id: id, fields: [3]string{q.traced.queue}, key: `,"nominal":`, time: s.nominal(wait)})
	}
	part := r.stamps.Lock(id)
	defer part.Unlock()
	if twin, waiting := part.Values[id]; waiting && !twin.requeued && twin.Round == s.Round && twin.deaths == s.deaths {
		s.flow = nil // two copies that cannot be told apart: neither is timed
	}
	part.Values[id] = s
}

// endWait takes the stamp of a message that has arrived, unless it is another copy's.
func (o *Observer) endWait(s *Message, redelivered bool) (since stamp) {
	part := o.stamps.Lock(s.ID)
	defer part.Unlock()
	since, waiting := part.Values[s.ID]
	if !waiting || since.Round != s.Round {
		return stamp{}
	}
	moved := since.deaths == 0 || s.deaths > since.deaths
	// A redelivery that has not died again shows that its reject never reached the broker.
	if moved || redelivered {
		delete(part.Values, s.ID)
	}
	if !moved {
		return stamp{}
	}
	return since
}

// timeWait records the delay of a message that has just come out of a wait.
func (r *Reporter) timeWait(m *Message, since stamp, now, backlog time.Duration) {
	if since.flow == nil || m.diedIn == nil || m.reason != string(result.MoveExpired) || r.Window.workOver.Load() {
		return
	}
	for _, wait := range since.flow.Waits {
		if wait.Queue == m.diedIn.Name {
			r.Notes.AddWait(meter.Wait{Queue: wait.Queue, Start: since.at, Nominal: since.nominal(wait), Arrival: now, Backlog: backlog})
		}
	}
}

// ParseExpiration reads a message's own, and returns false if it has none.
func ParseExpiration(millis string) (time.Duration, bool) {
	count, err := strconv.ParseInt(millis, 10, 64)
	return time.Duration(count) * time.Millisecond, err == nil
}
