package observe

import (
	"time"

	"dlxbench/internal/retry"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/meter"
	"dlxbench/scenarios"
)

// Reporter takes what one client sees. Each goroutine has its own, so that none waits for another.
type Reporter struct {
	*Observer
	group   *Group // nil unless the client is a consumer
	Notes   *meter.Notebook
	known   map[knownMove]*flow
	knownIn *layout
}

// knownMove is a step that a client took, or else a death.
type knownMove struct {
	from  *Queue
	step  *scenarios.Step
	death result.Move
	label routing.Label
}

func (r *Reporter) knownFlow(move knownMove) *flow {
	if now := r.layout.Load(); now != r.knownIn {
		r.knownIn = now
		clear(r.known)
	}
	return r.known[move]
}

// NewReporter is for a member of a consumer group, or with nil for any other client.
func (o *Observer) NewReporter(g *Group) *Reporter {
	r := &Reporter{Observer: o, group: g, known: map[knownMove]*flow{}}
	var latencies *meter.Latencies
	if g != nil {
		latencies = &g.Latencies
	}
	r.Notes = o.Meters.NewNotebook(latencies)
	return r
}

// Published is called just before the write of a source's message. It returns the marker to send with it.
func (r *Reporter) Published(s *Source, number int64, size int, expiration, due, now time.Duration) ledger.Marker {
	id := ledger.NewID(s.index, 0, number)
	r.Backlog.bytes.Add(int64(s.copies * size))
	for i := range s.copies {
		r.move(id.WithCopy(i), r.Ledger.Open(id.WithCopy(i)), s.Flow)
		r.trace(event{at: now, name: "publish", id: id.WithCopy(i), key: `,"scheduled":`, time: due})
		r.Written(&Move{ID: id.WithCopy(i), stamp: stamp{flow: s.Flow, Expiration: expiration}}, now)
	}
	if !s.Max {
		r.Notes.Note(meter.PublishLag, due, now)
	}
	s.lastSent.Store(int64(now))
	s.sent.Add(1)
	s.Flow.count.Add(1)
	s.bytes.Add(int64(size))
	if s.unconfirmed.Add(1); s.copies > 1 {
		id = id.WithCopy(ledger.AnyCopy)
	}
	return ledger.Marker{ID: id, Scheduled: due}
}

// Answered takes the answer to a message that was published at sent.
func (r *Reporter) Answered(s *Source, number int64, a ledger.Answer, sent, now time.Duration) {
	s.unconfirmed.Add(-1)
	switch a {
	case ledger.Confirmed:
		r.markCopies(s, number, ledger.Accepted, "confirm", now)
		r.Notes.Note(meter.Confirm, sent, now)
	case ledger.Nacked:
		s.Flow.nacked.Add(1)
		r.markCopies(s, number, ledger.TurnedDown, "nack", now)
	case ledger.Unanswered:
	}
}

// PublishReturned takes a publish that reached no queue. Any goroutine may call it.
func (r *Reporter) PublishReturned(s *Source, m ledger.Marker) {
	s.Flow.returned.Add(1)
	r.markCopies(s, m.ID.Number(), ledger.Returned, "return", r.Now())
}

func (r *Reporter) markCopies(s *Source, number int64, facts ledger.Entry, name string, now time.Duration) {
	for i := range s.copies {
		id := ledger.NewID(s.index, i, number)
		// The other queues of a nacked publish have their copies.
		if c := r.Ledger.Cell(id); facts == ledger.Returned || facts == ledger.TurnedDown && (s.copies == 1 || s.Flow.targets[i].refuses()) {
			r.settle(id, c, facts)
		} else {
			c.Mark(facts)
		}
		r.trace(event{at: now, name: name, id: id})
	}
}

// Delivered takes a message that has reached a consumer. It returns false for one that the run did not send.
func (r *Reporter) Delivered(d *Delivery, q *Queue, now time.Duration) (m Message, ours bool) {
	m.in = q
	if q.Held.Add(1); !r.identify(&m, d, q) {
		return m, false
	}
	r.traceSighting("deliver", &m, now, q.traced.queue)
	arrives := r.arrives(&m, d, q)
	if arrives {
		q.Arrived.Add(1)
		r.countBrokerMove(&m, d, q)
	} else if q.DelayedRetry != nil {
		r.endDelay(&m, q, now)
	}
	if m.since.flow != nil && (arrives || !m.since.requeued) {
		r.timeWait(&m, m.since, now, time.Duration(q.queueing.Load()))
	}
	return m, true
}

// Released is for deliveries that a consumer no longer holds: their settlement was written, or its connection has gone.
func (r *Reporter) Released(count int) { r.group.Consumes.Held.Add(-int64(count)) }

// Attempted counts one try of a handler, and returns its number among those on the message, from 1.
func (r *Reporter) Attempted(m *Message) int64 {
	g, number := r.group, r.Ledger.Attempt(m.ID, m.cell)
	g.attempts.Add(1)
	raise(&g.maxAttempts, number)
	if !m.attempted {
		m.attempted = true
		if g.deliveries.Add(1); m.Draws().Poison(g.Fail.Poison) {
			g.PoisonDeliveries.Add(1)
		}
	}
	if m.Attempt = number; number > 1 {
		g.retries.Add(1)
	}
	return number
}

// Done takes an attempt that succeeded. It returns true if an earlier one had failed.
func (r *Reporter) Done(m *Message, at time.Duration) (retried bool) {
	s := r.Succeeded(m, at)
	r.Time(m, s)
	return s.retried
}

// Success is one that has been counted, and not yet timed.
type Success struct {
	at             time.Duration
	first, retried bool
}

// Succeeded is Done with no latency, which could not be taken back.
func (r *Reporter) Succeeded(m *Message, at time.Duration) Success {
	g, before := r.group, r.settle(m.ID, m.cell, ledger.Processed)
	r.letGo(m)
	r.traceSettlement(m, at, result.MoveAck)
	switch {
	case before.Has(ledger.Processed):
		if g.duplicates.Add(1); before.Has(ledger.Poisoned) {
			g.poisonDuplicates.Add(1)
		}
	case before.Has(ledger.Poisoned): // a copy of another queue's poison
	default:
		g.successes.Add(1)
	}
	r.ackFlow().count.Add(1)
	return Success{at, !before.Has(ledger.Processed | ledger.Poisoned), before.Has(ledger.Failed)}
}

// Time enters the latency of a message's first success.
func (r *Reporter) Time(m *Message, s Success) {
	if !s.first {
		return
	}
	if by := r.replayOf(m.ID); by != nil {
		by.time(&by.latency, s.at-m.Scheduled)
	} else if s.retried {
		r.Notes.Note(meter.Retried, m.Scheduled, s.at)
	} else {
		r.Notes.Note(meter.Healthy, m.Scheduled, s.at)
	}
}

func (r *Reporter) ackFlow() *flow {
	g := r.group
	if g.acks.Load() == nil {
		g.acks.Store(r.flows.of(routing.Hop{Route: result.Route{From: g.Queue, Move: result.MoveAck}}))
	}
	return g.acks.Load()
}

// Failed takes an attempt that did not succeed.
func (r *Reporter) Failed(m *Message, overCapacity bool) {
	g := r.group
	g.failures.Add(1)
	if overCapacity {
		if g.overCapacity.Add(1); m.Attempt > 1 {
			g.retriesOverCapacity.Add(1)
		}
	}
	if m.Draws().Poison(g.Fail.Poison) {
		raise(&g.maxPoisonAttempts, m.Attempt)
	}
	if m.Draws().Poison(g.Consumes.standing.Load().poisonShare) {
		m.cell.Mark(ledger.Failed | ledger.Poisoned)
	} else {
		g.metTransient.Store(true)
		m.cell.Mark(ledger.Failed)
	}
}

// Chose takes the step that an imitated application chose for a failed attempt.
func (r *Reporter) Chose(m *Message, at time.Duration, choice retry.Choice) {
	g := r.group
	// Here the truth is ahead of what the application believes.
	if raise(&g.maxCounter, choice.Count); !choice.Last && m.Attempt == retry.Planned(g.OnFailure.Steps)+1 {
		g.overrun.Add(1)
	}
	r.traceSettlement(m, at, result.Move(choice.Step.Do))
}

// Settled takes the step with which a consumer answers a failure. It returns the move to report as written.
func (r *Reporter) Settled(m *Message, step *scenarios.Step) Move {
	f := r.exit(m, m.in, step)
	f.count.Add(1)
	next := Move{ID: m.ID, cell: m.cell, stamp: stamp{flow: f, Expiration: NoExpiration, Round: m.Round}}
	if step.Do == scenarios.Hold || step.Do == scenarios.Crash {
		return next
	}
	if step.Do == scenarios.Republish && r.group.Watched {
		m.cell.Unmark(ledger.Dropped) // by a reject that came first
	}
	switch r.move(m.ID, m.cell, f); {
	case step.Do == scenarios.Drop:
		r.settle(m.ID, m.cell, ledger.Dropped)
	case step.Do == scenarios.Reject && m.diedIn != nil: // an x-death that a republish copied may be started afresh
		next.deaths = m.deaths
	case step.Do == scenarios.Requeue && len(f.Waits) > 0 && m.since.flow != nil:
		m.since.requeued = true // it keeps its first deadline
		r.stamps.Put(m.ID, m.since)
	}
	if r.letGo(m); step.Do == scenarios.Requeue {
		r.goesBack(m)
	}
	if q := m.in; step.Do == scenarios.Requeue && q.DelayedRetry != nil {
		next.delay, next.scheduled = r.delayOf(m, q, step), m.Scheduled
	}
	return next
}

var crashStep, requeueStep = scenarios.Step{Do: scenarios.Crash}, scenarios.Step{Do: scenarios.Requeue}

// Abandoned takes a delivery that was still at hand when its connection ended.
func (r *Reporter) Abandoned(m *Message, crashed bool) {
	q := m.in
	if crashed {
		if r.move(m.ID, m.cell, r.exit(m, q, &crashStep)); r.group.AutoAck {
			r.settle(m.ID, m.cell, 0)
		}
	} else if q.atLeastOnce() {
		// Its return may reach the delivery limit, and the queue may then hold it.
		r.move(m.ID, m.cell, r.exit(m, q, &requeueStep))
	}
	r.letGo(m)
	r.goesBack(m)
	q.Held.Add(-1)
}

// exit is the flow on which a step sends this message.
func (r *Reporter) exit(m *Message, from *Queue, step *scenarios.Step) *flow {
	key := knownMove{from: from, step: step, label: m.label}
	f := r.knownFlow(key)
	if f == nil {
		f = r.flows.of(r.Topology().Take(from.Name, *step, m.label))
		r.known[key] = f
		if g := r.group; g != nil && !g.Watched {
			endless, lostAt := r.Topology().PoisonEnd(g.Consumer, m.label, r.brokerVersion)
			g.endless.CompareAndSwap(false, endless)
			from.poisonLostAt.CompareAndSwap(nil, lostAt)
		}
	}
	return f
}

// Republished takes the answer to a republish. lastCopy is true if the original was acked before.
func (r *Reporter) Republished(m *Move, a ledger.Answer, lastCopy bool) {
	if a == ledger.Nacked {
		m.flow.nacked.Add(1)
	} else if a == ledger.Unanswered && lastCopy && r.Window.workOver.Load() {
		m.cell.Mark(ledger.InDoubt)
	}
}

// RepublishReturned takes a republish that reached no queue. Any goroutine may call it.
func (o *Observer) RepublishReturned(m ledger.Marker) {
	if c := o.Ledger.Cell(m.ID); c.Exists() {
		o.flows.all()[c.Read().Flow()].returned.Add(1)
		o.stamps.Delete(m.ID)
	}
}
