package runner

import (
	"strconv"
	"sync/atomic"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// source is a publisher group.
type source struct {
	*scenarios.Publisher
	index       int
	luck        uint64
	label       routing.Label
	flow        *flow
	copies      int // in the ledger for each publish: one for each queue reached, or one if none is
	schedule    schedule
	end         time.Duration // nothing is due from then on
	exchange    string
	expirations []string

	sent, bytes, unconfirmed, lastSent atomic.Int64
}

func (r *run) newSource(index int) *source {
	p := &r.plan.Publishers[index]
	hop := r.topology.Publish(p)
	s := &source{
		Publisher: p, index: index, luck: groupLuck(r.plan.Seed, p.Name), label: hop.Label, flow: r.flows.of(hop),
		copies: max(len(hop.To), 1), schedule: newSchedule(p), exchange: r.names.exchange(p.To.Exchange),
	}
	if s.end = s.schedule.end(); r.plan.Duration > 0 {
		s.end = min(s.end, r.plan.Duration)
	}
	for _, expiration := range p.Expiration {
		s.expirations = append(s.expirations, milliseconds(expiration))
	}
	r.ledger.addBook(s.copies)
	return s
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

// scheduleEnd is when the group is due to finish; 0 if it has no schedule.
func (s *source) scheduleEnd() time.Duration {
	switch {
	case s.Max:
		return 0
	case s.Messages == 0:
		return s.end
	default:
		return min(s.end, s.schedule.due(float64(s.Messages)))
	}
}

// offered is the number of publishes due before t, in all shards together.
func (s *source) offered(t time.Duration) float64 {
	count := s.schedule.countAt(min(t, s.end))
	if s.Messages > 0 {
		return min(count, float64(s.Messages))
	}
	return count
}
