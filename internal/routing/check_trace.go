package routing

import (
	"slices"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// mark is what a check knows of a message's label.
type mark struct {
	Label
	hidden bool // Key is only a topic pattern that the real key fits
}

var anyKey = mark{Label: Label{Key: "#"}, hidden: true}

// stay is a message in a queue; send is one given to an exchange; and fan is one given to the
// queues of a list of bindings. All who come the same way share them, so that a thousand queues
// which dead-letter to a thousand others cost two thousand steps rather than a million.
type (
	stay struct {
		queue *scenarios.Queue
		mark  mark
		from  *send // the first way in; nil if a binding of the export shows it
		exits []exit
	}
	exit struct {
		move result.Move
		send *send
	}
	send struct {
		exchange string
		mark     mark
		origins  []origin
		fans     []*fan
		end      result.DeadEnd // why it certainly reaches no queue
		doubt    string         // why it may reach none
	}
	origin struct {
		stay *stay // nil for a publisher
		name string
		move result.Move
	}
	fan struct{ stays []*stay }
)

// at identifies a stay, send or fan by its place and as much of the mark as matters there.
type at[P comparable] struct {
	place P
	mark  mark
}

// trace is the graph of all that a topology's messages can do.
type trace struct {
	*Topology
	*wiring
	vhost  VHost
	export bool // consumers, publishers and headers are not known

	stays  []*stay
	sends  []*send
	stayAt map[at[*scenarios.Queue]]*stay
	sendAt map[at[string]]*send
	fanAt  map[at[*Targets]]*fan
	// steps is what is left of an allowance that grows in line with the topology.
	steps int
}

// The allowance of steps.
const (
	baseSteps    = 500_000
	stepsPerPart = 10 // for each queue and binding
)

func newTrace(vhost VHost, export bool) *trace {
	plan := vhost.Plan
	tr := &trace{
		Topology: New(plan), vhost: vhost, export: export,
		stayAt: make(map[at[*scenarios.Queue]]*stay, len(plan.Queues)), sendAt: map[at[string]]*send{}, fanAt: map[at[*Targets]]*fan{},
	}
	tr.wiring = tr.wire()
	tr.steps = tr.allowance()
	for i := range plan.Publishers {
		hop := tr.Publish(&plan.Publishers[i])
		tr.give(origin{name: hop.From, move: hop.Move}, hop.Exchange, mark{Label: hop.Label})
	}
	if export {
		for i := range plan.Queues {
			tr.enterByBindings(&plan.Queues[i])
		}
	}
	for i := 0; i < len(tr.stays) && tr.steps > 0; i++ {
		tr.leave(tr.stays[i])
	}
	return tr
}

func (tr *trace) allowance() int { return baseSteps + stepsPerPart*tr.parts }

// enterByBindings leaves out the default exchange: it reaches every queue, but few are fed by it.
func (tr *trace) enterByBindings(queue *scenarios.Queue) {
	if len(queue.Bind) == 0 {
		tr.enter(queue, anyKey, nil)
	}
	for _, b := range queue.Bind {
		m := anyKey
		if source := tr.Exchange(b.Exchange); source != nil && (source.Type == scenarios.Direct || source.Type == scenarios.Topic) {
			m = mark{Label{Key: b.Key}, source.Type == scenarios.Topic && isPattern(b.Key)}
		}
		tr.enter(queue, m, nil)
	}
}

func isPattern(key string) bool {
	return slices.ContainsFunc(Words(key), func(word string) bool { return word == "*" || word == "#" })
}

// keyed is the mark without its key, unless the key matters.
func (m mark) keyed(matters bool) mark {
	if !matters {
		m.Key, m.hidden = "", false
	}
	return m
}

func (tr *trace) enter(queue *scenarios.Queue, m mark, from *send) *stay {
	id := at[*scenarios.Queue]{queue, m.keyed(tr.keyMatters[place{name: queue.Name}])}
	s := tr.stayAt[id]
	if s == nil {
		s = &stay{queue: queue, mark: m, from: from}
		tr.stayAt[id], tr.stays = s, append(tr.stays, s)
	}
	return s
}

// leave follows every way out of a stay.
func (tr *trace) leave(s *stay) {
	name := s.queue.Name
	take := func(move result.Move, exchange string, m mark) {
		s.exits = append(s.exits, exit{move, tr.give(origin{s, name, move}, exchange, m)})
	}
	if deadLetter := s.queue.DeadLetter; deadLetter != nil && tr.vhost.QueueDoubts[name] == "" {
		if death := tr.death(s); death != "" {
			take(death, deadLetter.Exchange, mark{deadLettered(deadLetter, s.mark.Label), s.mark.hidden && deadLetter.Key == nil})
		}
	}
	var hops []Hop
	for _, consumer := range tr.Consumers(name) {
		for _, step := range consumer.OnFailure.Steps {
			if step.Do == scenarios.Republish {
				hops = append(hops, tr.Take(name, step, s.mark.Label))
			}
		}
	}
	for i := range tr.plan.Replays {
		if replay := &tr.plan.Replays[i]; replay.From == name {
			hops = append(hops, tr.Replay(replay, s.mark.Label))
		}
	}
	for _, hop := range hops {
		take(hop.Move, hop.Exchange, mark{Label: hop.Label})
	}
}

// death is one way for a message to die, or "" if there is none. All take the same route, so one
// will do; the broker's own come first, since only they can make a cycle.
func (tr *trace) death(s *stay) result.Move {
	queue := s.queue
	switch {
	case queue.Type != scenarios.Classic && queue.Type != scenarios.Quorum:
		return "" // a stream dead-letters nothing
	case queue.TTL != nil || s.mark.Expiring:
		return result.MoveExpired
	case queue.Sheds():
		return result.MoveMaxLen
	case tr.export || tr.takes(queue.Name, scenarios.Reject):
		return result.MoveReject
	case queue.Type == scenarios.Quorum && tr.takes(queue.Name, scenarios.Requeue, scenarios.Crash):
		return result.MoveDeliveryLimit
	}
	return ""
}

// takes tells whether a consumer of the queue has a step with one of the actions.
func (tr *trace) takes(queue string, actions ...scenarios.Action) bool {
	return slices.ContainsFunc(tr.Consumers(queue), func(c *scenarios.Consumer) bool {
		return slices.ContainsFunc(c.OnFailure.Steps, func(step scenarios.Step) bool { return slices.Contains(actions, step.Do) })
	})
}

func (tr *trace) give(from origin, name string, m mark) *send {
	tr.steps--
	id := at[string]{name, m.keyed(tr.keyMatters[place{name, true}])}
	s := tr.sendAt[id]
	if s != nil {
		s.origins = append(s.origins, from)
		return s
	}
	s = &send{exchange: name, mark: m, origins: []origin{from}}
	tr.sendAt[id], tr.sends = s, append(tr.sends, s)
	tr.deliver(s)
	return s
}

// maxPath is the most hops that a finding shows, counted back from its end.
const maxPath = 12

func (o origin) route(s *send) result.Route {
	return result.Route{From: o.name, Move: o.move, Exchange: s.exchange, Key: s.mark.Key}
}

// pathTo is the shortest way into a stay, followed by the last hops.
func pathTo(s *stay, last ...result.Route) []result.Route {
	var path []result.Route
	for ; s != nil && s.from != nil && len(path)+len(last) < maxPath; s = s.from.origins[0].stay {
		route := s.from.origins[0].route(s.from)
		route.To = []string{s.queue.Name}
		path = append(path, route)
	}
	slices.Reverse(path)
	return append(path, last...)
}
