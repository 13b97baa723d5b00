// Package routing works out where a message can go in a topology. It is pure: it
// predicts, and leaves it to lint to judge the routes and to the runner to find what really happened.
package routing

import (
	"slices"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// Label is all of a message that decides its way.
type Label struct {
	Key      string
	Headers  *scenarios.Table // nil for none; a pointer, so that labels compare
	Expiring bool             // it carries its own expiration
	Via      string           // the exchange that it was last given to; kept only where deaths decide a route
}

// Hop is a route together with the label that a message has after it.
type Hop struct {
	result.Route
	Label Label
}

// Topology is a plan indexed for routing.
type Topology struct {
	plan      *scenarios.Plan
	exchanges map[string]*Exchange
	queues    map[string]*scenarios.Queue
	consumers map[string][]*scenarios.Consumer
	deaths    *deathTables // nil unless a binding reads the headers that a death adds
	wildcards bool         // a direct exchange is bound with a pattern
}

// New indexes a plan.
func New(plan *scenarios.Plan) *Topology {
	t := &Topology{
		plan:      plan,
		exchanges: make(map[string]*Exchange, len(plan.Exchanges)+1),
		queues:    make(map[string]*scenarios.Queue, len(plan.Queues)),
		consumers: map[string][]*scenarios.Consumer{},
	}
	byName := &Exchange{Type: scenarios.Direct, byKey: make(map[string]*Targets, len(plan.Queues))}
	t.exchanges[scenarios.DefaultExchange] = byName
	for _, e := range plan.Exchanges {
		t.exchanges[e.Name] = &Exchange{Name: e.Name, Alternate: e.Alternate, Type: e.Type, byKey: map[string]*Targets{}}
	}
	for _, e := range plan.Exchanges {
		t.bind(e.Bind, func(to *Targets) { to.Exchanges = append(to.Exchanges, e.Name) })
	}
	for i := range plan.Queues {
		q := &plan.Queues[i]
		t.queues[q.Name], byName.byKey[q.Name] = q, &Targets{Queues: []*scenarios.Queue{q}}
		t.bind(q.Bind, func(to *Targets) { to.Queues = append(to.Queues, q) })
	}
	for i := range plan.Consumers {
		c := &plan.Consumers[i]
		t.consumers[c.Queue] = append(t.consumers[c.Queue], c)
	}
	return t
}

func (t *Topology) bind(bindings []scenarios.Binding, join func(*Targets)) {
	for _, b := range bindings {
		if source := t.exchanges[b.Exchange]; source != nil {
			join(source.bind(b))
			t.wildcards = t.wildcards || source.wildcards != nil
			if t.deaths == nil && source.ReadsDeaths {
				t.deaths = &deathTables{known: map[string]*scenarios.Table{}}
			}
		}
	}
}

// Exchange is nil for one that the topology does not declare.
func (t *Topology) Exchange(name string) *Exchange { return t.exchanges[name] }

// HasExchange tells whether the topology declares an exchange.
func (t *Topology) HasExchange(name string) bool { return t.exchanges[name] != nil }

// Queue is nil for one that the topology does not declare.
func (t *Topology) Queue(name string) *scenarios.Queue { return t.queues[name] }

// Consumers lists the groups that consume a queue.
func (t *Topology) Consumers(queue string) []*scenarios.Consumer { return t.consumers[queue] }

// Publish is the hop that a publisher's messages start with.
func (t *Topology) Publish(p *scenarios.Publisher) Hop {
	label := Label{Key: p.To.Key, Expiring: len(p.Expiration) > 0}
	if len(p.Headers) > 0 {
		label.Headers = &p.Headers
	}
	return t.send(p.Name, result.MovePublish, p.To.Exchange, label)
}

// DeadLetter is the hop of a message that dies in a queue for the given reason.
func (t *Topology) DeadLetter(queue string, reason result.Move, label Label) Hop {
	deadLetter := t.queues[queue].DeadLetter
	if deadLetter == nil {
		return Hop{Route: result.Route{From: queue, Move: reason, DeadEnd: result.NoDeadLetter}}
	}
	hop := t.send(queue, reason, deadLetter.Exchange, DeadLettered(deadLetter, t.afterDeath(label, queue, reason)))
	hop.Kept = hop.DeadEnd != "" && deadLetter.AtLeastOnce
	return hop
}

// DeadLettered is the label that a message has when its queue sends it on.
func DeadLettered(deadLetter *scenarios.DeadLetter, label Label) Label {
	if deadLetter.Key != nil {
		label.Key = *deadLetter.Key
	}
	label.Expiring = false // the broker removes the expiration
	return label
}

// Take is the hop of a message on which a consumer of the queue takes a step.
func (t *Topology) Take(queue string, step scenarios.Step, label Label) Hop {
	switch step.Do {
	case scenarios.Reject:
		return t.DeadLetter(queue, result.MoveReject, label)
	case scenarios.Republish:
		label.Key, label.Expiring = step.To.Key, step.Expiration != nil
		if step.DropHeaders {
			label.Headers = nil
		} else if step.Headers != nil {
			label.Headers = step.Headers
		}
		return t.send(queue, result.MoveRepublish, step.To.Exchange, label)
	case scenarios.Drop:
		return Hop{Route: result.Route{From: queue, Move: result.MoveDrop}}
	default:
		return Hop{result.Route{From: queue, Move: result.Move(step.Do), To: []string{queue}}, label}
	}
}

// Redeclares lists the queues that a consumer of the queue declares again before it takes a step.
func (t *Topology) Redeclares(queue string, step scenarios.Step) []string {
	if !step.Declare {
		return nil
	}
	return t.Take(queue, step, Label{}).To
}

// Replay is the hop of a message that a replay shovels out of its queue.
func (t *Topology) Replay(replay *scenarios.Replay, label Label) Hop {
	return t.Take(replay.From, scenarios.Step{Do: scenarios.Republish, To: replay.To, DropHeaders: !replay.CopyHeaders}, label)
}

// Replays are the hops of all replays out of a queue.
func (t *Topology) Replays(name string, label Label) (hops []Hop) {
	for i := range t.plan.Replays {
		if replay := &t.plan.Replays[i]; replay.From == name {
			hops = append(hops, t.Replay(replay, label))
		}
	}
	return hops
}

func (t *Topology) send(from string, move result.Move, exchange string, label Label) Hop {
	if t.deaths != nil {
		label.Via = exchange
	}
	hop := Hop{result.Route{From: from, Move: move, Exchange: exchange, Key: label.Key}, label}
	if !t.HasExchange(exchange) {
		hop.DeadEnd = result.MissingExchange
		return hop
	}
	t.Walk(exchange, label, false, func(at Visit) Onward {
		for _, targets := range at.Matched {
			for _, queue := range targets.Queues {
				hop.To = append(hop.To, queue.Name)
			}
		}
		return Follow
	})
	// The broker gives each queue one copy.
	slices.Sort(hop.To)
	if hop.To = slices.Compact(hop.To); len(hop.To) == 0 {
		hop.DeadEnd = result.Unroutable
	}
	return hop
}
