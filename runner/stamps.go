package runner

import (
	"time"

	"dlxbench/internal/routing"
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

// startWait is called just before the write that sends a message along s.flow.
func (r *run) startWait(n *notebook, id messageID, s stamp) {
	if len(s.flow.Waits) == 0 {
		return
	}
	for _, wait := range s.flow.Waits {
		q := r.queues[wait.Queue]
		if !q.polled() && wait.Untouched {
			raise(&q.lastDue, int64(s.at+s.nominal(wait)))
		}
		if r.tracer != nil {
			r.tracer.note(n, event{at: s.at, name: "wait", id: id, fields: [3]string{q.traced.queue}, key: `,"nominal":`, time: s.nominal(wait)})
		}
	}
	part := r.stamps.lock(id)
	defer part.Unlock()
	if twin, waiting := part.values[id]; waiting && !twin.requeued && twin.round == s.round && twin.deaths == s.deaths {
		s.flow = nil // two copies that cannot be told apart: neither is timed
	}
	part.values[id] = s
}

// endWait takes the stamp of a message that has arrived, unless it is another copy's.
func (r *run) endWait(s *sighting, redelivered bool) (since stamp) {
	part := r.stamps.lock(s.id)
	defer part.Unlock()
	since, waiting := part.values[s.id]
	if !waiting || since.round != s.round {
		return stamp{}
	}
	moved := since.deaths == 0 || s.deaths > since.deaths
	// A redelivery that has not died again shows that its reject never reached the broker.
	if moved || redelivered {
		delete(part.values, s.id)
	}
	if !moved {
		return stamp{}
	}
	return since
}
