package runner

import (
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
)

const noExpiration = -1

// stamp is when a message was sent on a flow after which it can expire. Faults can leave
// two copies of a message under way, so a stamp also says which copy it is for.
type stamp struct {
	flow       *flow // nil for no stamp
	at         time.Duration
	expiration time.Duration
	deaths     int32 // the sum of its x-death counts when it was rejected
	round      uint8 // in its preamble
	requeued   bool  // a consumer has seen it since, and put it back
}

func (s stamp) nominal(wait routing.Wait) time.Duration {
	if s.expiration == noExpiration {
		return wait.Nominal(nil)
	}
	return wait.Nominal(&s.expiration)
}

// move is a message on its way along a flow.
type move struct {
	id   messageID
	cell *cell
	stamp
}

// waits tells whether the message can expire after the move, so that its write must be reported.
func (m *move) waits() bool { return len(m.flow.Waits) > 0 }

// written is called just before the write that makes a move.
func (r *reporter) written(m *move, now time.Duration) {
	if !m.waits() {
		return
	}
	id, s := m.id, m.stamp
	s.at = now
	for _, wait := range s.flow.Waits {
		q := r.queues[wait.Queue]
		if !q.polled() && wait.Untouched {
			raise(&q.lastDue, int64(s.at+s.nominal(wait)))
		}
		r.trace(event{at: s.at, name: "wait", id: id, fields: [3]string{q.traced.queue}, key: `,"nominal":`, time: s.nominal(wait)})
	}
	part := r.stamps.Lock(id)
	defer part.Unlock()
	if twin, waiting := part.Values[id]; waiting && !twin.requeued && twin.round == s.round && twin.deaths == s.deaths {
		s.flow = nil // two copies that cannot be told apart: neither is timed
	}
	part.Values[id] = s
}

// endWait takes the stamp of a message that has arrived, unless it is another copy's.
func (o *observer) endWait(s *seenMessage, redelivered bool) (since stamp) {
	part := o.stamps.Lock(s.id)
	defer part.Unlock()
	since, waiting := part.Values[s.id]
	if !waiting || since.round != s.round {
		return stamp{}
	}
	moved := since.deaths == 0 || s.deaths > since.deaths
	// A redelivery that has not died again shows that its reject never reached the broker.
	if moved || redelivered {
		delete(part.Values, s.id)
	}
	if !moved {
		return stamp{}
	}
	return since
}

// timeWait records the delay of a message that has just come out of a wait.
func (r *reporter) timeWait(m *seenMessage, since stamp, now, backlog time.Duration) {
	if since.flow == nil || m.diedIn == nil || m.reason != string(result.MoveExpired) || r.window.workOver.Load() {
		return
	}
	for _, wait := range since.flow.Waits {
		if wait.Queue == m.diedIn.Name {
			r.notes.addWait(waitTiming{wait.Queue, since.at, since.nominal(wait), now, backlog})
		}
	}
}
