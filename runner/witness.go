package runner

import (
	"cmp"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// witness reads what a delivery tells of its message. Each goroutine that receives has its own.
type witness struct {
	run         *run
	notes       *notebook
	brokerMoves map[brokerMove]*flow
}

type brokerMove struct {
	queue  *queue
	reason string
	label  routing.Label
}

func (r *run) newWitness() witness {
	return witness{run: r, notes: r.meters.newNotebook(), brokerMoves: map[brokerMove]*flow{}}
}

// sighting is a message of this run, met in a queue.
type sighting struct {
	preamble
	source   *source
	cell     *cell
	lastFlow *flow
	// diedIn is the queue that dead-lettered it since its last publish; nil if none did.
	diedIn *queue
	death  death
	deaths int32 // the sum of its x-death counts
}

// identify returns false for a message that this run did not send. in is nil for the sink.
func (w *witness) identify(d *amqp.Delivery, in *queue) (s sighting, ok bool) {
	if s.preamble, ok = readPreamble(d.Body); !ok || s.id.group() >= len(w.run.sources) {
		return s, false
	}
	s.source = w.run.sources[s.id.group()]
	if s.id.copyIndex() == anyCopy {
		// Copies share a body, and differ in the queue that they first entered.
		name, _ := d.Headers["x-first-death-queue"].(string)
		copyIndex := 0
		if first := cmp.Or(w.run.declared[name], in); first != nil {
			copyIndex = max(slices.Index(s.source.flow.To, first.Name), 0)
		}
		s.id = s.id.withCopy(copyIndex)
	}
	if s.cell = w.run.ledger.cell(s.id); s.cell == nil {
		return s, false
	}
	known := s.cell.read()
	if known.flow() < 0 {
		return s, false
	}
	if !known.has(accepted) {
		s.cell.mark(accepted)
	}
	s.lastFlow = w.run.flows.all()[known.flow()]
	list := deaths(d.Headers)
	s.deaths = int32(countDeaths(list))
	// A republish straight to this queue may carry the x-death of an earlier round.
	if len(list) > 0 && (in == nil || s.lastFlow.Move != result.MoveRepublish || !s.lastFlow.leadsTo(in.Name)) {
		s.death = readDeath(list[0])
		s.diedIn = w.run.declared[s.death.queue]
	}
	return s, true
}

// label is what routes a message that has this key and these headers, and came by this exchange.
func (r *run) label(s *sighting, key, exchange string, headers amqp.Table) routing.Label {
	label := routing.Label{Key: key}
	if !s.stripped {
		label.Headers = s.source.label.Headers
	}
	if !r.topology.RoutesByDeath() {
		return label
	}
	deaths := scenarios.Table{}
	for _, name := range routing.DeathHeaders {
		if value, has := headers[name].(string); has {
			deaths[name] = r.names.own(value)
		}
	}
	label.Via = r.names.own(exchange)
	return r.topology.WithHeaders(label, deaths)
}

func (s *sighting) luck() luck { return messageLuck(s.source.luck, s.id.number()) }

// countBrokerMove counts the death that brought a message here, if the broker caused it, and returns its flow.
func (w *witness) countBrokerMove(s *sighting, d *amqp.Delivery) *flow {
	if s.diedIn == nil || s.death.reason == reasonRejected {
		return nil
	}
	key := brokerMove{s.diedIn, s.death.reason, w.run.label(s, s.death.key, s.death.exchange, d.Headers)}
	f := w.brokerMoves[key]
	if f == nil {
		f = w.run.flows.of(w.run.topology.DeadLetter(s.diedIn.Name, result.Move(s.death.reason), key.label))
		w.brokerMoves[key] = f
	}
	f.count.Add(1)
	return f
}

// timeWait records the delay of a message that has just come out of a wait.
func (w *witness) timeWait(s *sighting, since stamp, now, backlog time.Duration) {
	if since.flow == nil || s.diedIn == nil || s.death.reason != string(result.MoveExpired) || w.run.mode() != working {
		return
	}
	for _, wait := range since.flow.Waits {
		if wait.Queue == s.diedIn.Name {
			w.notes.addWait(waitTiming{s.diedIn, since.at, since.nominal(wait), now, backlog})
		}
	}
}

// sunk takes a message from the sink: one that died with nowhere to go, or a tap's copy.
func (w *witness) sunk(d *amqp.Delivery) {
	now := w.run.now()
	s, ok := w.identify(d, nil)
	if !ok || s.diedIn == nil {
		return
	}
	w.run.sightings.Add(1)
	asked := s.diedIn.DeadLetter == nil && s.diedIn.asksFor(s.death.reason)
	if w.run.backlog.sinkBusyUntil.Store(int64(now + tick)); asked {
		w.run.settle(s.id, s.cell, dropped)
	} else if s.diedIn.DeadLetter == nil {
		w.run.settle(s.id, s.cell, 0)
	}
	if w.run.tracer != nil && asked {
		w.traceSighting("sink", &s, now, `,"dropped":true`)
	} else if w.run.tracer != nil {
		w.traceSighting("sink", &s, now, "")
	}
	if d.Redelivered {
		return
	}
	f := w.countBrokerMove(&s, d)
	if f == nil {
		return
	}
	since := w.run.endWait(&s, false)
	w.timeWait(&s, since, now, 0)
	if len(f.Waits) > 0 && since.flow != nil && s.death.reason == string(result.MoveExpired) {
		w.run.stamps.put(s.id, since) // it waits on, in the next queue
	}
	if len(f.To) == 0 {
		w.run.move(s.id, s.cell, f)
	}
}

// found enters a message that the census met in q, and returns false if it had met it there before.
func (w *witness) found(s *sighting, q *queue, redelivered bool) bool {
	w.run.sightings.Add(1)
	fate := pending
	if q.place.Role == scenarios.Dead {
		fate = parked
	}
	before := s.cell.mark(fate)
	if redelivered && before.has(fate) {
		return false // the census itself lost a connection
	}
	if before.has(parked|pending) || before.has(processed) && !before.has(poisoned) {
		w.run.copiesFound.Add(1)
	}
	if w.run.tracer != nil {
		w.traceSighting("found", s, w.run.now(), q.traced.found)
	}
	reason := "published"
	switch {
	case s.diedIn != nil:
		reason = s.death.reason
	case s.lastFlow.Move == result.MoveRepublish:
		reason = "republished"
	}
	q.mu.Lock()
	q.found++
	q.reasons[reason]++
	q.mu.Unlock()

	if !before.has(processed | parked | pending) {
		w.run.timeUnfinished(s.id, before|fate, s.scheduled, 1)
	}
	return true
}

// counted takes a delivery of the census.
func (w *witness) counted(d *amqp.Delivery, q *queue) {
	s, ok := w.identify(d, q)
	if !ok {
		return
	}
	if !d.Redelivered && s.diedIn != nil && !tapped(s.diedIn.Queue, s.diedIn.place) {
		w.countBrokerMove(&s, d)
	}
	if w.found(&s, q, d.Redelivered) {
		w.run.noteIfDoomed(&s, q, d)
	}
}
