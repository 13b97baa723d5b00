package observe

import (
	"slices"

	"dlxbench/internal/retry"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/scenarios"
)

// Delivery is what a message shows of itself on arrival. Queues and exchanges have the scenario's names.
type Delivery struct {
	ledger.Marker
	Key, Exchange string
	Expiration    string // in milliseconds; "" for none
	Redelivered   bool   // see arrives
	FirstDiedIn   string // needed only if its marker is for anyCopy
	Death         Death  // the latest
	Deaths        int32  // the sum of its x-death counts
	DeliveryCount int64  // needed only from a queue with delayed retry
	// DeathHeaders are needed only where the topology routes by them.
	DeathHeaders scenarios.Table
}

// Death is one entry of x-death.
type Death struct {
	Queue, Reason string
	Key, Exchange string // by which it had come to that queue
}

// ReasonRejected is x-death's word for a reject; the other reasons are named as their moves are.
const ReasonRejected = "rejected"

// Message is a message of this run, met in a queue.
type Message struct {
	ledger.Marker
	label    routing.Label
	source   *Source
	in       *Queue // that delivered it
	cell     ledger.Cell
	lastFlow *flow
	// diedIn is the queue that dead-lettered it since its last publish; nil if none did.
	diedIn *Queue
	reason string
	deaths int32
	since  stamp // of the wait that it has come from

	deliveryCount int64
	attempted     bool // on this delivery
	claimed       bool // it is listed in inHand
	Attempt       int64
}

// Draws are its random numbers.
func (m *Message) Draws() retry.Draws { return m.source.Draws(m.ID.Number()) }

// identify returns false for a message that this run did not send. in is nil for the sink.
func (r *Reporter) identify(m *Message, d *Delivery, in *Queue) bool {
	if d == nil || d.ID.Group() >= len(r.Sources) {
		return false
	}
	m.Marker, m.source, m.deaths, m.deliveryCount = d.Marker, r.Sources[d.ID.Group()], d.Deaths, d.DeliveryCount
	if m.ID.Copy() == ledger.AnyCopy {
		// Copies share a body, and differ in the queue that they first entered.
		m.ID = m.ID.WithCopy(r.copyOf(m, r.Queue(d.FirstDiedIn), in))
	}
	if m.cell = r.Ledger.Cell(m.ID); !m.cell.Exists() {
		return false
	}
	known := m.cell.Read()
	if known.Flow() < 0 {
		return false
	}
	if !known.Has(ledger.Accepted) {
		m.cell.Mark(ledger.Accepted)
	}
	m.lastFlow, m.label = r.flows.all()[known.Flow()], r.labelOf(m, d, d.Key, d.Exchange)
	m.label.Expiring = d.Expiration != ""
	// A republish straight to this queue may carry the x-death of an earlier round.
	if d.Deaths > 0 && (in == nil || m.lastFlow.Move != result.MoveRepublish || !m.lastFlow.leadsTo(in.Name)) {
		m.diedIn, m.reason = r.Queue(d.Death.Queue), d.Death.Reason
	}
	return true
}

// labelOf is what routes a message, had it come by this key and exchange.
func (o *Observer) labelOf(m *Message, d *Delivery, key, exchange string) routing.Label {
	label := routing.Label{Key: key}
	if !m.Stripped {
		label.Headers = m.source.label.Headers
	}
	if !o.Topology().RoutesByDeath() {
		return label
	}
	label.Via = exchange
	return o.Topology().WithHeaders(label, d.DeathHeaders)
}

// countBrokerMove counts the death that brought a message here, if the broker caused it, and returns its flow.
func (r *Reporter) countBrokerMove(m *Message, d *Delivery, in *Queue) *flow {
	if m.diedIn == nil {
		return nil
	}
	if d.Key != d.Death.Key && m.diedIn.keepsKey() {
		r.noteRekeyed(m, d)
	}
	if m.reason == ReasonRejected {
		return nil
	}
	key := knownMove{from: m.diedIn, death: result.Move(m.reason), label: r.labelOf(m, d, d.Death.Key, d.Death.Exchange)}
	f := r.knownFlow(key)
	if f == nil {
		f = r.flows.of(r.Topology().DeadLetter(m.diedIn.Name, key.death, key.label))
		r.known[key] = f
	}
	// Where one dead letter reaches several queues, the first that is consumed counts it.
	if first := slices.IndexFunc(f.targets, func(q *Queue) bool { return q.Consumed() }); first < 0 || f.targets[first] == in || !slices.Contains(f.targets, in) {
		f.count.Add(1)
	}
	return f
}

// noteRekeyed takes a dead letter whose key has changed though its queue sets none, and asks whether its way has too.
func (o *Observer) noteRekeyed(m *Message, d *Delivery) {
	// x-death may keep the key of an earlier death, and a republish may copy it.
	if d.Deaths > 1 || m.lastFlow.Move == result.MoveRepublish && !m.lastFlow.leadsTo(m.diedIn.Name) {
		return
	}
	to := func(key string) []string {
		return o.Topology().DeadLetter(m.diedIn.Name, result.MoveReject, o.labelOf(m, d, key, d.Death.Exchange)).To
	}
	if !m.diedIn.rekeyed.Load() && !slices.Equal(to(d.Key), to(d.Death.Key)) {
		m.diedIn.rekeyed.Store(true)
	}
}

// Sunk takes a message from the sink: one that died with nowhere to go, or a tap's copy.
func (r *Reporter) Sunk(d *Delivery) {
	var m Message
	now := r.Now()
	if !r.identify(&m, d, nil) || m.diedIn == nil {
		return
	}
	r.Census.Sightings.Add(1)
	r.Backlog.sinkBusyUntil.Store(int64(now + Tick))
	if by := m.diedIn.Place().Consumer; by != nil && by.Watched && m.reason == ReasonRejected {
		return // see Discarded
	}
	var field string
	if m.diedIn.DeadLetter == nil && m.diedIn.asksFor(m.reason) {
		r.settle(m.ID, m.cell, ledger.Dropped)
		field = `,"dropped":true`
	} else if m.diedIn.DeadLetter == nil {
		r.settle(m.ID, m.cell, 0)
	}
	if r.traceSighting("sink", &m, now, field); d.Redelivered && r.Census.SinkMissed.Load() {
		return
	}
	f := r.countBrokerMove(&m, d, nil)
	if f == nil {
		return
	}
	since := r.endWait(&m, false)
	r.timeWait(&m, since, now, 0)
	if len(f.Waits) > 0 && since.flow != nil && f.Move == result.MoveExpired {
		r.stamps.Put(m.ID, since) // it waits on, in the next queue
	}
	if len(f.To) == 0 {
		r.move(m.ID, m.cell, f)
	}
}

// Counted takes a delivery of the census.
func (r *Reporter) Counted(d *Delivery, q *Queue) {
	var m Message
	if !r.identify(&m, d, q) {
		return
	}
	if !r.Found(&m, q, d.Redelivered) {
		return
	}
	if m.diedIn != nil && !m.diedIn.Tapped() && (!q.Consumed() || r.arrives(&m, d, q)) {
		r.countBrokerMove(&m, d, q)
	}
	r.noteIfDoomed(&m, q, d.Expiration)
}

// Found enters a message that the census met in q, and returns false if it had met it there before.
func (r *Reporter) Found(m *Message, q *Queue, redelivered bool) bool {
	r.Census.Sightings.Add(1)
	if m.mayBeOutputIn(q) {
		return false
	}
	where := ledger.Pending
	if q.Place().Role == scenarios.Dead {
		where = ledger.Parked
	}
	before := m.cell.Mark(where)
	if redelivered && before.Has(where) {
		return false // the census itself lost a connection
	}
	if before.Has(ledger.Parked|ledger.Pending) || before.Has(ledger.Processed) && !before.Has(ledger.Poisoned) {
		r.Census.copies.Add(1)
	}
	if r.tracer != nil {
		r.traceSighting("found", m, r.Now(), q.traced.queue+field("role", string(q.Place().Role)))
	}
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
	if !before.Has(ledger.Processed | ledger.Parked | ledger.Pending) {
		r.timeUnfinished(m.ID, before|where, m.Scheduled, 1)
	}
	return true
}
