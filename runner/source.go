package runner

import (
	"sync/atomic"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// source is a publisher group.
type source struct {
	*scenarios.Publisher
	index    int
	seed     retry.Seed
	label    routing.Label
	flow     *flow
	copies   int // in the ledger for each publish: one for each queue reached, or one if none is
	schedule schedule
	end      time.Duration // nothing is due from then on

	sent, bytes, unconfirmed, lastSent atomic.Int64
	unsent                             int64
}

func (o *observer) addSource(p *scenarios.Publisher) {
	hop := o.topology.Publish(p)
	s := &source{
		Publisher: p, index: len(o.sources), seed: retry.SeedOf(o.plan.Seed, p.Name), label: hop.Label, flow: o.flows.of(hop),
		copies: max(len(hop.To), 1), schedule: newSchedule(p),
	}
	if s.end = s.schedule.end(); o.plan.Duration > 0 {
		s.end = min(s.end, o.plan.Duration)
	}
	o.ledger.addBook(s.copies)
	o.sources, o.window.scheduleEnd = append(o.sources, s), max(o.window.scheduleEnd, s.scheduleEnd())
}

// turnOf counts a shard's messages from 0, so that every shard goes through all of a list such as size.
func (o *observer) turnOf(number int64) int64 { return number / o.ledger.shards }

// unconfirmed counts the publishes that await an answer: all, or those of publishers at max.
func (o *observer) unconfirmed(onlyAtMax bool) (count int64) {
	for _, s := range o.sources {
		if s.Max || !onlyAtMax {
			count += s.unconfirmed.Load()
		}
	}
	return count
}

// mostUnsentTimed bounds the work on a schedule that was far out of reach; beyond it, one message stands for several.
const mostUnsentTimed = 100_000

// neverSent takes the rest of a publisher's schedule. Those messages enter the latencies at their age, since their users would still be waiting.
func (o *observer) neverSent(s *source, rest *pacer) {
	if s.Max || rest.due >= min(o.window.scheduleEnd, s.end) {
		return
	}
	count := rest.leftBefore(s.offered(o.window.scheduleEnd))
	s.unsent += count
	for weight := count/mostUnsentTimed + 1; count > 0; count -= weight {
		for i := range s.flow.targets {
			o.timeUnfinished(newID(s.index, i, rest.number), 0, rest.due, min(weight, count))
		}
		rest.skip(weight)
	}
}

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
