package observe

import (
	"sync/atomic"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/internal/routing"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/pace"
	"dlxbench/scenarios"
)

// Source is a publisher group.
type Source struct {
	*scenarios.Publisher
	index    int
	Seed     retry.Seed
	label    routing.Label
	Flow     *flow
	copies   int // in the ledger for each publish: one for each queue reached, or one if none is
	Schedule pace.Schedule
	End      time.Duration // nothing is due from then on

	sent, bytes, unconfirmed, lastSent atomic.Int64
	unsent                             int64
}

func (o *Observer) addSource(p *scenarios.Publisher) {
	hop := o.Topology().Publish(p)
	s := &Source{
		Publisher: p, index: len(o.Sources), Seed: retry.SeedOf(o.Plan.Seed, p.Name), label: hop.Label, Flow: o.flows.of(hop),
		copies: max(len(hop.To), 1), Schedule: pace.NewSchedule(p),
	}
	if s.End = s.Schedule.End(); o.Plan.Duration > 0 {
		s.End = min(s.End, o.Plan.Duration)
	}
	o.Ledger.AddBook(s.copies)
	o.Sources, o.Window.ScheduleEnd = append(o.Sources, s), max(o.Window.ScheduleEnd, s.scheduleEnd())
}

// Draws are the random numbers of one of its messages.
func (s *Source) Draws(number int64) retry.Draws {
	return s.Seed.Draws(number).WithMalformed(s.Malformed.Share)
}

// TurnOf counts a shard's messages from 0, so that every shard goes through all of a list such as size.
func (o *Observer) TurnOf(number int64) int64 { return number / o.Ledger.Shards }

// Unconfirmed counts the publishes that await an answer: all, or those of publishers at max.
func (o *Observer) Unconfirmed(onlyAtMax bool) (count int64) {
	for _, s := range o.Sources {
		if s.Max || !onlyAtMax {
			count += s.unconfirmed.Load()
		}
	}
	return count
}

// Flooding is the number of publishes to a queue that publishers at max have sent, and the broker has yet to confirm.
func (o *Observer) Flooding(q *Queue) (count int64) {
	for _, s := range o.Sources {
		if s.Max && s.Flow.leadsTo(q.Name) {
			count += s.unconfirmed.Load()
		}
	}
	return count
}

// mostUnsentTimed bounds the work on a schedule that was far out of reach; beyond it, one message stands for several.
const mostUnsentTimed = 100_000

// NeverSent takes the rest of a publisher's schedule. Those messages enter the latencies at their age, since their users would still be waiting.
func (o *Observer) NeverSent(s *Source, rest *pace.Pacer) {
	if s.Max || rest.Due >= min(o.Window.ScheduleEnd, s.End) {
		return
	}
	count := rest.LeftBefore(s.offered(o.Window.ScheduleEnd))
	s.unsent += count
	for weight := count/mostUnsentTimed + 1; count > 0; count -= weight {
		for i := range s.Flow.targets {
			o.timeUnfinished(ledger.NewID(s.index, i, rest.Number), 0, rest.Due, min(weight, count))
		}
		rest.Skip(weight)
	}
}

// scheduleEnd is when the group is due to finish; 0 if it has no schedule.
func (s *Source) scheduleEnd() time.Duration {
	switch {
	case s.Max:
		return 0
	case s.Messages == 0:
		return s.End
	default:
		return min(s.End, s.Schedule.Due(float64(s.Messages)))
	}
}

// offered is the number of publishes due before t, in all shards together.
func (s *Source) offered(t time.Duration) float64 {
	count := s.Schedule.CountAt(min(t, s.End))
	if s.Messages > 0 {
		return min(count, float64(s.Messages))
	}
	return count
}
