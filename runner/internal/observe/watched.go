package observe

import (
	"math"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/scenarios"
)

// What follows is for a service, whose steps are seen rather than chosen, and may come in any order.

// Recall is a message that a service shows again after its delivery was forgotten.
func (r *Reporter) Recall(marker ledger.Marker) (m Message, ours bool) {
	m.in, m.attempted = r.group.Consumes, true
	ours = r.identify(&m, &Delivery{Marker: marker}, m.in)
	return m, ours
}

// Processed tells whether some attempt on the message has succeeded.
func (m *Message) Processed() bool { return m.cell.Read().Has(ledger.Processed) }

// Poisoned tells whether a handler has met it as poison.
func (m *Message) Poisoned() bool { return m.cell.Read().Has(ledger.Poisoned) }

// Attempts is how many a message has had.
func (o *Observer) Attempts(m *Message) int64 { return o.Ledger.Attempts(m.ID, m.cell.Read()) }

// FateOf is known once the census is over.
func (o *Observer) FateOf(m *Message) ledger.Fate { return o.Fate(m.cell.Read()) }

// AckedUnproven takes an ack with neither proof nor a republish so far. If none follows, the message is gone.
func (r *Reporter) AckedUnproven(m *Message) {
	r.move(m.ID, m.cell, r.ackFlow())
	r.letGo(m)
}

// Undone takes back the success of a message whose ack has turned out to prove nothing. duplicate is true if it was not the first.
func (r *Reporter) Undone(m *Message, duplicate bool) {
	if r.ackFlow().count.Add(-1); duplicate {
		r.group.duplicates.Add(-1)
		return
	}
	m.cell.Unmark(ledger.Processed)
	r.group.successes.Add(-1)
	r.AckedUnproven(m)
}

// Discarded takes a reject into no dead-letter exchange. The sink cannot tell it from one that follows a republish.
func (r *Reporter) Discarded(m *Message) { r.settle(m.ID, m.cell, ledger.Dropped) }

// InDoubt keeps a message that is missing from counting as lost.
func (m *Message) InDoubt() { m.cell.Mark(ledger.InDoubt) }

// Route is where a step would send a message.
func (o *Observer) Route(m *Message, step *scenarios.Step) routing.Hop {
	return o.Topology().Take(m.in.Name, *step, m.label)
}

// SentOutput takes a publish that is a product of processing, and no move of the message.
func (o *Observer) SentOutput(hop routing.Hop) {
	for _, name := range hop.To {
		o.Queue(name).output.Store(true)
	}
}

// mayBeOutputIn tells whether what the census has met is, or may be, only what a service made of the message.
func (m *Message) mayBeOutputIn(q *Queue) bool {
	return q.holdsOutput() && (m.Processed() || m.diedIn == nil) || q.output.Load() && m.lastFlow.Move == result.MoveAck && m.cell.Read().Has(ledger.InDoubt)
}

// Took adds to the trace what a service did with a failed attempt.
func (r *Reporter) Took(m *Message, step *scenarios.Step, at time.Duration) {
	r.traceSettlement(m, at, result.Move(step.Do))
}

// PoisonOf gives the most attempts after which a group's poison was put aside, how much is still being retried, and how much the broker discarded.
func (o *Observer) PoisonOf(g *Group) (putAsideAt, open, discarded int64) {
	for id, e := range o.Ledger.All() {
		if !e.Has(ledger.Poisoned) || o.servedIn(id, e) != g.Consumes {
			continue
		}
		if e.Has(ledger.Dropped) && !e.Has(ledger.Parked|ledger.Pending) {
			discarded++
		}
		if fate := o.Fate(e); fate == ledger.IsPending {
			open++
		} else if fate == ledger.IsParked || fate == ledger.IsDropped {
			putAsideAt = max(putAsideAt, o.Ledger.Attempts(id, e))
		}
	}
	return putAsideAt, open, discarded
}

// Group is the one that the reporter is for.
func (r *Reporter) Group() *Group { return r.group }

// TransientQueues lists those that are not durable, of a group's own and of those that failed messages were sent to.
func (o *Observer) TransientQueues(g *Group) (names []string) {
	for _, q := range o.Queues() {
		if !q.Durable && (q == g.Consumes || q.parks.Load()) {
			names = append(names, q.Name)
		}
	}
	return names
}

// GoesWithBacklog is for a queue that ending its service will delete. What was last sent there and is missing was waiting in it.
func (q *Queue) GoesWithBacklog() { q.Purged.Store(math.MaxInt64) }

// TakenUpAgain is for a queue that its service had left. If that deleted it, what was published until now is not in its backlog.
func (o *Observer) TakenUpAgain(q *Queue) {
	if !q.Exclusive && !q.AutoDelete {
		return
	}
	sent := make([]int64, len(o.Sources))
	for i, s := range o.Sources {
		sent[i] = s.sent.Load()
	}
	q.madeAfter.Store(&sent)
}

// mayHold is false for a message that is older than the queue.
func (q *Queue) mayHold(id ledger.ID) bool {
	sent := q.madeAfter.Load()
	return sent == nil || id.Number() >= (*sent)[id.Group()]
}

// DoneAlone tells whether a good message with no copies has been processed.
func (o *Observer) DoneAlone(id ledger.ID) bool {
	c := o.Ledger.Cell(id)
	return c.Exists() && o.Sources[id.Group()].copies == 1 && c.Read()&(ledger.Processed|ledger.Poisoned) == ledger.Processed
}

// AllSettled tells whether the backlog is empty.
func (o *Observer) AllSettled() bool { return o.Backlog.bytes.Load() == 0 }
