package runner

import (
	"time"

	"dlxbench/internal/retry"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// reporter takes what one client sees. Each goroutine has its own, so that none waits for another.
type reporter struct {
	*observer
	group *group // nil unless the client is a consumer
	notes *notebook
	known map[knownMove]*flow
}

// knownMove is a step that a client took, or else a death.
type knownMove struct {
	from  *queue
	step  *scenarios.Step
	death result.Move
	label routing.Label
}

// newReporter is for a member of a consumer group, or with nil for any other client.
func (o *observer) newReporter(g *group) *reporter {
	r := &reporter{observer: o, group: g, known: map[knownMove]*flow{}}
	var latencies *latencies
	if g != nil {
		latencies = &g.latencies
	}
	r.notes = o.meters.newNotebook(latencies)
	return r
}

// published is called just before the write of a source's message. It returns the marker to send with it.
func (r *reporter) published(s *source, number int64, size int, expiration, due, now time.Duration) marker {
	id := newID(s.index, 0, number)
	r.backlog.bytes.Add(int64(s.copies * size))
	for i := range s.copies {
		r.move(id.withCopy(i), r.ledger.open(id.withCopy(i)), s.flow)
		r.trace(event{at: now, name: "publish", id: id.withCopy(i), key: `,"scheduled":`, time: due})
		r.written(&move{id: id.withCopy(i), stamp: stamp{flow: s.flow, expiration: expiration}}, now)
	}
	if !s.Max {
		r.notes.note(lagTiming, due, now)
	}
	s.lastSent.Store(int64(now))
	s.sent.Add(1)
	s.flow.count.Add(1)
	s.bytes.Add(int64(size))
	if s.unconfirmed.Add(1); s.copies > 1 {
		id = id.withCopy(anyCopy)
	}
	return marker{id: id, scheduled: due}
}

// answered takes the answer to a message that was published at sent.
func (r *reporter) answered(s *source, number int64, a answer, sent, now time.Duration) {
	s.unconfirmed.Add(-1)
	switch a {
	case confirmed:
		r.markCopies(s, number, accepted, "confirm", now)
		r.notes.note(confirmTiming, sent, now)
	case nacked:
		s.flow.nacked.Add(1)
		r.markCopies(s, number, turnedDown, "nack", now)
	case unanswered:
	}
}

// publishReturned takes a publish that reached no queue. Any goroutine may call it.
func (r *reporter) publishReturned(s *source, m marker) {
	s.flow.returned.Add(1)
	r.markCopies(s, m.id.number(), returned, "return", r.now())
}

func (r *reporter) markCopies(s *source, number int64, facts entry, name string, now time.Duration) {
	for i := range s.copies {
		id := newID(s.index, i, number)
		// The other queues of a nacked publish have their copies.
		if c := r.ledger.cell(id); facts == returned || facts == turnedDown && (s.copies == 1 || s.flow.targets[i].refuses()) {
			r.settle(id, c, facts)
		} else {
			c.mark(facts)
		}
		r.trace(event{at: now, name: name, id: id})
	}
}

// delivered takes a message that has reached a consumer. It returns false for one that the run did not send.
func (r *reporter) delivered(d *delivery, now time.Duration) (m seenMessage, ours bool) {
	q := r.group.queue
	if q.held.Add(1); !r.identify(&m, d, q) {
		return m, false
	}
	r.traceSighting("deliver", &m, now, q.traced.queue)
	if !d.redelivered {
		q.arrived.Add(1)
		r.countBrokerMove(&m, d)
	}
	if len(m.lastFlow.Waits) > 0 {
		if m.since = r.endWait(&m, d.redelivered); !m.since.requeued || !d.redelivered {
			r.timeWait(&m, m.since, now, time.Duration(q.queueing.Load()))
		}
	}
	return m, true
}

// released is for deliveries that a consumer no longer holds: their settlement was written, or its connection has gone.
func (r *reporter) released(count int) { r.group.queue.held.Add(-int64(count)) }

// attempted counts one try of a handler, and returns its number among those on the message, from 1.
func (r *reporter) attempted(m *seenMessage) int64 {
	g, number := r.group, r.ledger.attempt(m.id, m.cell)
	g.attempts.Add(1)
	raise(&g.maxAttempts, number)
	if !m.attempted {
		m.attempted = true
		if g.deliveries.Add(1); m.draws().Poison(g.Fail.Poison) {
			g.poisonDeliveries.Add(1)
		}
	}
	if m.attempt = number; number > 1 {
		g.retries.Add(1)
	}
	return number
}

// done takes an attempt that succeeded. It returns true if an earlier one had failed.
func (r *reporter) done(m *seenMessage, at time.Duration) (retried bool) {
	g, before := r.group, r.settle(m.id, m.cell, processed)
	r.traceSettlement(m, at, result.MoveAck)
	switch {
	case before.has(processed):
		if g.duplicates.Add(1); before.has(poisoned) {
			g.poisonDuplicates.Add(1)
		}
	case before.has(poisoned): // a copy of another queue's poison
	default:
		g.successes.Add(1)
		if by := r.replayOf(m.id); by != nil {
			by.time(&by.latency, at-m.scheduled)
		} else if before.has(failed) {
			r.notes.note(retriedTiming, m.scheduled, at)
		} else {
			r.notes.note(latencyTiming, m.scheduled, at)
		}
	}
	if g.acks.Load() == nil {
		g.acks.Store(r.flows.of(routing.Hop{Route: result.Route{From: g.Queue, Move: result.MoveAck}}))
	}
	g.acks.Load().count.Add(1)
	return before.has(failed)
}

// attemptFailed takes an attempt that did not succeed, with the step that the application chose.
func (r *reporter) attemptFailed(m *seenMessage, at time.Duration, overCapacity bool, choice retry.Choice) {
	g := r.group
	g.failures.Add(1)
	if overCapacity {
		if g.overCapacity.Add(1); m.attempt > 1 {
			g.retriesOverCapacity.Add(1)
		}
	}
	if m.draws().Poison(g.Fail.Poison) {
		raise(&g.maxPoisonAttempts, m.attempt)
	}
	if m.draws().Poison(g.queue.poisonShare) {
		m.cell.mark(failed | poisoned)
	} else {
		g.metTransient.Store(true)
		m.cell.mark(failed)
	}
	// Here the truth is ahead of what the application believes.
	if raise(&g.maxCounter, choice.Count); !choice.Last && m.attempt == retry.Planned(g.OnFailure.Steps)+1 {
		g.overrun.Add(1)
	}
	r.traceSettlement(m, at, result.Move(choice.Step.Do))
}

// settled takes the step with which a consumer answers a failure. It returns the move to report as written.
func (r *reporter) settled(m *seenMessage, step *scenarios.Step) move {
	f := r.exit(m, r.group.queue, step)
	f.count.Add(1)
	next := move{m.id, m.cell, stamp{flow: f, expiration: noExpiration, round: m.round}}
	if step.Do == scenarios.Hold || step.Do == scenarios.Crash {
		return next
	}
	switch r.move(m.id, m.cell, f); {
	case step.Do == scenarios.Drop:
		r.settle(m.id, m.cell, dropped)
	case step.Do == scenarios.Reject && m.diedIn != nil: // an x-death that a republish copied may be started afresh
		next.deaths = m.deaths
	case step.Do == scenarios.Requeue && len(f.Waits) > 0 && m.since.flow != nil:
		m.since.requeued = true // it keeps its first deadline
		r.stamps.Put(m.id, m.since)
	}
	return next
}

var crashStep, requeueStep = scenarios.Step{Do: scenarios.Crash}, scenarios.Step{Do: scenarios.Requeue}

// abandoned takes a delivery that was still at hand when its connection ended.
func (r *reporter) abandoned(m *seenMessage, crashed bool) {
	q := r.group.queue
	if crashed {
		if r.move(m.id, m.cell, r.exit(m, q, &crashStep)); r.group.AutoAck {
			r.settle(m.id, m.cell, 0)
		}
	} else if q.atLeastOnce() {
		// Its return may reach the delivery limit, and the queue may then hold it.
		r.move(m.id, m.cell, r.exit(m, q, &requeueStep))
	}
	r.released(1)
}

// exit is the flow on which a step sends this message.
func (r *reporter) exit(m *seenMessage, from *queue, step *scenarios.Step) *flow {
	key := knownMove{from: from, step: step, label: m.label}
	f := r.known[key]
	if f == nil {
		f = r.flows.of(r.topology.Take(from.Name, *step, m.label))
		r.known[key] = f
		if g := r.group; g != nil && g.Fail.Poison > 0 {
			endless, lostAt := r.topology.PoisonEnd(g.Consumer, m.label, r.brokerVersion)
			g.endless.CompareAndSwap(false, endless)
			from.poisonLostAt.CompareAndSwap(nil, lostAt)
		}
	}
	return f
}

// republished takes the answer to a republish. lastCopy is true if the original was acked before.
func (r *reporter) republished(m *move, a answer, lastCopy bool) {
	if a == nacked {
		m.flow.nacked.Add(1)
	} else if a == unanswered && lastCopy && r.window.workOver.Load() {
		m.cell.mark(inDoubt)
	}
}

// republishReturned takes a republish that reached no queue. Any goroutine may call it.
func (o *observer) republishReturned(m marker) {
	if c := o.ledger.cell(m.id); c != nil {
		o.flows.all()[c.read().flow()].returned.Add(1)
		o.stamps.Delete(m.id)
	}
}
