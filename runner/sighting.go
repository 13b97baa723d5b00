package runner

import (
	"cmp"
	"slices"

	"dlxbench/internal/retry"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// delivery is what a message shows of itself on arrival. Queues and exchanges have the scenario's names.
type delivery struct {
	marker
	key, exchange string
	expiration    string // in milliseconds; "" for none
	redelivered   bool
	firstDiedIn   string // needed only if its marker is for anyCopy
	death         death  // the latest
	deaths        int32  // the sum of its x-death counts
	// deathHeaders are needed only where the topology routes by them.
	deathHeaders scenarios.Table
}

// death is one entry of x-death.
type death struct {
	queue, reason string
	key, exchange string // by which it had come to that queue
}

// reasonRejected is x-death's word for a reject; the other reasons are named as their moves are.
const reasonRejected = "rejected"

// seenMessage is a message of this run, met in a queue.
type seenMessage struct {
	marker
	label    routing.Label
	source   *source
	cell     *cell
	lastFlow *flow
	// diedIn is the queue that dead-lettered it since its last publish; nil if none did.
	diedIn *queue
	reason string
	deaths int32
	since  stamp // of the wait that it has come from

	attempted bool // on this delivery
	attempt   int64
}

// draws are its random numbers.
func (m *seenMessage) draws() retry.Draws { return m.source.seed.Draws(m.id.number()) }

// identify returns false for a message that this run did not send. in is nil for the sink.
func (r *reporter) identify(m *seenMessage, d *delivery, in *queue) bool {
	if d == nil || d.id.group() >= len(r.sources) {
		return false
	}
	m.marker, m.source, m.deaths = d.marker, r.sources[d.id.group()], d.deaths
	if m.id.copyIndex() == anyCopy {
		// Copies share a body, and differ in the queue that they first entered.
		copyIndex := 0
		if first := cmp.Or(r.queues[d.firstDiedIn], in); first != nil {
			copyIndex = max(slices.Index(m.source.flow.To, first.Name), 0)
		}
		m.id = m.id.withCopy(copyIndex)
	}
	if m.cell = r.ledger.cell(m.id); m.cell == nil {
		return false
	}
	known := m.cell.read()
	if known.flow() < 0 {
		return false
	}
	if !known.has(accepted) {
		m.cell.mark(accepted)
	}
	m.lastFlow, m.label = r.flows.all()[known.flow()], r.labelOf(m, d, d.key, d.exchange)
	m.label.Expiring = d.expiration != ""
	// A republish straight to this queue may carry the x-death of an earlier round.
	if d.deaths > 0 && (in == nil || m.lastFlow.Move != result.MoveRepublish || !m.lastFlow.leadsTo(in.Name)) {
		m.diedIn, m.reason = r.queues[d.death.queue], d.death.reason
	}
	return true
}

// labelOf is what routes a message, had it come by this key and exchange.
func (o *observer) labelOf(m *seenMessage, d *delivery, key, exchange string) routing.Label {
	label := routing.Label{Key: key}
	if !m.stripped {
		label.Headers = m.source.label.Headers
	}
	if !o.topology.RoutesByDeath() {
		return label
	}
	label.Via = exchange
	return o.topology.WithHeaders(label, d.deathHeaders)
}

// countBrokerMove counts the death that brought a message here, if the broker caused it, and returns its flow.
func (r *reporter) countBrokerMove(m *seenMessage, d *delivery) *flow {
	if m.diedIn == nil || m.reason == reasonRejected {
		return nil
	}
	key := knownMove{from: m.diedIn, death: result.Move(m.reason), label: r.labelOf(m, d, d.death.key, d.death.exchange)}
	f := r.known[key]
	if f == nil {
		f = r.flows.of(r.topology.DeadLetter(m.diedIn.Name, key.death, key.label))
		r.known[key] = f
	}
	f.count.Add(1)
	return f
}

// sunk takes a message from the sink: one that died with nowhere to go, or a tap's copy.
func (r *reporter) sunk(d *delivery) {
	var m seenMessage
	now := r.now()
	if !r.identify(&m, d, nil) || m.diedIn == nil {
		return
	}
	r.census.sightings.Add(1)
	r.backlog.sinkBusyUntil.Store(int64(now + tick))
	var field string
	if m.diedIn.DeadLetter == nil && m.diedIn.asksFor(m.reason) {
		r.settle(m.id, m.cell, dropped)
		field = `,"dropped":true`
	} else if m.diedIn.DeadLetter == nil {
		r.settle(m.id, m.cell, 0)
	}
	if r.traceSighting("sink", &m, now, field); d.redelivered {
		return
	}
	f := r.countBrokerMove(&m, d)
	if f == nil {
		return
	}
	since := r.endWait(&m, false)
	r.timeWait(&m, since, now, 0)
	if len(f.Waits) > 0 && since.flow != nil && f.Move == result.MoveExpired {
		r.stamps.Put(m.id, since) // it waits on, in the next queue
	}
	if len(f.To) == 0 {
		r.move(m.id, m.cell, f)
	}
}

// counted takes a delivery of the census.
func (r *reporter) counted(d *delivery, q *queue) {
	var m seenMessage
	if !r.identify(&m, d, q) {
		return
	}
	if !d.redelivered && m.diedIn != nil && !m.diedIn.tapped() {
		r.countBrokerMove(&m, d)
	}
	if r.found(&m, q, d.redelivered) {
		r.noteIfDoomed(&m, q, d.expiration)
	}
}

// found enters a message that the census met in q, and returns false if it had met it there before.
func (r *reporter) found(m *seenMessage, q *queue, redelivered bool) bool {
	r.census.sightings.Add(1)
	where := pending
	if q.place.Role == scenarios.Dead {
		where = parked
	}
	before := m.cell.mark(where)
	if redelivered && before.has(where) {
		return false // the census itself lost a connection
	}
	if before.has(parked|pending) || before.has(processed) && !before.has(poisoned) {
		r.census.copies.Add(1)
	}
	r.traceSighting("found", m, r.now(), q.traced.found)
	reason := "published"
	switch {
	case m.diedIn != nil:
		reason = m.reason
	case m.lastFlow.Move == result.MoveRepublish:
		reason = "republished"
	}
	q.mu.Lock()
	q.found++
	q.reasons[reason]++
	q.mu.Unlock()
	if !before.has(processed | parked | pending) {
		r.timeUnfinished(m.id, before|where, m.scheduled, 1)
	}
	return true
}
