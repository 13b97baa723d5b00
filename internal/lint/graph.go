package lint

import (
	"slices"

	"dlxbench/internal/definitions"
	"dlxbench/internal/rabbit"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// knownLabel is what is known of a message's label.
type knownLabel struct {
	routing.Label
	hidden bool // Key is only a topic pattern that the real key fits
}

var anyKey = knownLabel{Label: routing.Label{Key: "#"}, hidden: true}

// A node is a message at one place: in a queue, given to an exchange, or given to the queues that an
// exchange binds alike. All who come the same way share it, so that a thousand queues which
// dead-letter to a thousand others cost two thousand steps rather than a million.
type (
	queueNode struct {
		queue *scenarios.Queue
		label knownLabel
		from  *exchangeNode // the first way in; nil if a binding of the export shows it
		exits []exit
	}
	exit struct {
		move result.Move
		to   *exchangeNode
	}
	exchangeNode struct {
		exchange string
		label    knownLabel
		origins  []origin
		targets  []*targetsNode
		end      result.DeadEnd // why it certainly reaches no queue
		doubt    string         // why it may reach none
	}
	origin struct {
		node     *queueNode // nil for a publisher
		name     string
		move     result.Move
		declares bool // it declares the queues again before it republishes
	}
	targetsNode struct{ queues []*queueNode }
)

// nodeID identifies a node by its place and as much of the label as matters there.
type nodeID[P comparable] struct {
	place P
	label knownLabel
}

// graph is all that a topology's messages can do.
type graph struct {
	*routing.Topology
	definitions.VHost
	export bool // consumers, publishers and headers are not known

	release rabbit.Version
	// versionMatters is true if the graph could be another on another release.
	versionMatters bool
	// fates keeps what poison does, for the releases that treat it alike.
	fates map[poisonID]routing.PoisonFate

	parts int // queues and bindings
	// keyMatters has the queues and exchanges at or after which a message's present key decides its way.
	keyMatters map[place]bool
	// live has the exchanges from which some message might reach a queue.
	live map[place]bool
	// keyedTargets remembers whether the key matters at any of the queues.
	keyedTargets map[*routing.Targets]bool

	queueNodes     []*queueNode
	exchangeNodes  []*exchangeNode
	queueNodeOf    map[nodeID[*scenarios.Queue]]*queueNode
	exchangeNodeOf map[nodeID[string]]*exchangeNode
	targetsNodeOf  map[nodeID[*routing.Targets]]*targetsNode
	// steps is what is left of an allowance that grows in line with the topology.
	steps int
}

// The allowance of steps.
const (
	baseSteps    = 500_000
	stepsPerPart = 10 // for each queue and binding
)

func newGraph(vhost definitions.VHost, export bool, release rabbit.Version) *graph {
	plan := vhost.Plan
	g := &graph{
		Topology: routing.New(plan), VHost: vhost, export: export, release: release,
		fates: map[poisonID]routing.PoisonFate{}, keyedTargets: map[*routing.Targets]bool{},
		queueNodeOf:    make(map[nodeID[*scenarios.Queue]]*queueNode, len(plan.Queues)),
		exchangeNodeOf: map[nodeID[string]]*exchangeNode{}, targetsNodeOf: map[nodeID[*routing.Targets]]*targetsNode{},
	}
	g.wire()
	g.steps = g.allowance()
	for i := range plan.Publishers {
		hop := g.Publish(&plan.Publishers[i])
		g.enterExchange(origin{name: hop.From, move: hop.Move}, hop.Exchange, knownLabel{Label: hop.Label})
	}
	if export {
		for i := range plan.Queues {
			g.enterByBindings(&plan.Queues[i])
		}
	}
	for i := 0; i < len(g.queueNodes) && g.steps > 0; i++ {
		g.leave(g.queueNodes[i])
	}
	return g
}

func (g *graph) allowance() int { return baseSteps + stepsPerPart*g.parts }

// enterByBindings leaves out the default exchange: it reaches every queue, but few are fed by it.
func (g *graph) enterByBindings(queue *scenarios.Queue) {
	if len(queue.Bind) == 0 {
		g.enterQueue(queue, anyKey, nil)
	}
	for _, b := range queue.Bind {
		m := anyKey
		if source := g.Exchange(b.Exchange); source != nil && (source.Type == scenarios.Direct || source.Type == scenarios.Topic) {
			m = knownLabel{routing.Label{Key: b.Key}, source.Type == scenarios.Topic && routing.KeyFor(b.Key) != b.Key}
		}
		g.enterQueue(queue, m, nil)
	}
}

// keyed is the label without its key, unless the key matters.
func (m knownLabel) keyed(matters bool) knownLabel {
	if !matters {
		m.Key, m.hidden = "", false
	}
	return m
}

func (g *graph) enterQueue(queue *scenarios.Queue, m knownLabel, from *exchangeNode) *queueNode {
	id := nodeID[*scenarios.Queue]{queue, m.keyed(g.keyMatters[place{name: queue.Name}])}
	s := g.queueNodeOf[id]
	if s == nil {
		s = &queueNode{queue: queue, label: m, from: from}
		g.queueNodeOf[id], g.queueNodes = s, append(g.queueNodes, s)
	}
	return s
}

// leave follows every way out of a queue.
func (g *graph) leave(s *queueNode) {
	name := s.queue.Name
	take := func(move result.Move, exchange string, m knownLabel, declares bool) {
		s.exits = append(s.exits, exit{move, g.enterExchange(origin{s, name, move, declares}, exchange, m)})
	}
	if deadLetter := s.queue.DeadLetter; deadLetter != nil && g.QueueDoubts[name] == "" {
		if death := g.death(s); death != "" {
			take(death, deadLetter.Exchange, knownLabel{routing.DeadLettered(deadLetter, s.label.Label), s.label.hidden && deadLetter.Key == nil}, false)
		}
	}
	for _, consumer := range g.Consumers(name) {
		for _, step := range consumer.OnFailure.Steps {
			if step.Do == scenarios.Republish {
				hop := g.Take(name, step, s.label.Label)
				take(hop.Move, hop.Exchange, knownLabel{Label: hop.Label}, step.Declare)
			}
		}
	}
	for _, hop := range g.Replays(name, s.label.Label) {
		take(hop.Move, hop.Exchange, knownLabel{Label: hop.Label}, false)
	}
}

// death is one way for a message to die, or "" if there is none. All take the same route, so one
// will do; the broker's own come first, since only they can make a cycle.
func (g *graph) death(s *queueNode) result.Move {
	queue := s.queue
	switch {
	case queue.Type != scenarios.Classic && queue.Type != scenarios.Quorum:
		return "" // a stream dead-letters nothing
	case queue.TTL != nil || s.label.Expiring:
		return result.MoveExpired
	case queue.Sheds():
		return result.MoveMaxLen
	case g.export && hasNearLimit(queue):
		return result.MoveDeliveryLimit
	case g.export || g.takes(queue.Name, func(step scenarios.Step) bool { return step.Do == scenarios.Reject }):
		return result.MoveReject
	case queue.Type == scenarios.Quorum && g.takes(queue.Name, routing.PutsBack):
		nacks := g.takes(queue.Name, func(step scenarios.Step) bool { return step.Do == scenarios.Requeue && !step.WithReject })
		g.versionMatters = g.versionMatters || nacks || queue.DeliveryLimit == nil
		_, limited := g.release.DeliveryLimit(true, queue.DeliveryLimit)
		if limited && g.takes(queue.Name, func(step scenarios.Step) bool { return routing.CountsToLimit(step, g.release) }) {
			return result.MoveDeliveryLimit
		}
	}
	return ""
}

// takes tells whether a consumer of the queue has such a step.
func (g *graph) takes(queue string, such func(scenarios.Step) bool) bool {
	return slices.ContainsFunc(g.Consumers(queue), func(c *scenarios.Consumer) bool { return slices.ContainsFunc(c.OnFailure.Steps, such) })
}

// reachedBy is the queues that such an origin leads to.
func (g *graph) reachedBy(such func(origin) bool) map[*scenarios.Queue]bool {
	reached, passed := map[*scenarios.Queue]bool{}, map[*targetsNode]bool{}
	for _, s := range g.exchangeNodes {
		if !slices.ContainsFunc(s.origins, such) {
			continue
		}
		for _, to := range s.targets {
			if !passed[to] {
				passed[to] = true
				for _, q := range to.queues {
					reached[q.queue] = true
				}
			}
		}
	}
	return reached
}

func (g *graph) enterExchange(from origin, name string, m knownLabel) *exchangeNode {
	g.steps--
	id := nodeID[string]{name, m.keyed(g.keyMatters[place{name, true}])}
	s := g.exchangeNodeOf[id]
	if s != nil {
		s.origins = append(s.origins, from)
		return s
	}
	s = &exchangeNode{exchange: name, label: m, origins: []origin{from}}
	g.exchangeNodeOf[id], g.exchangeNodes = s, append(g.exchangeNodes, s)
	g.deliver(s)
	return s
}

// maxPath is the most hops that a finding shows, counted back from its end.
const maxPath = 12

// deadLetters is false for a client's publish.
func (o origin) deadLetters() bool { return o.node != nil && o.move != result.MoveRepublish }

// keeps tells whether the origin goes on holding what it cannot pass on.
func (o origin) keeps() bool { return o.deadLetters() && o.node.queue.DeadLetter.AtLeastOnce }

func (o origin) route(s *exchangeNode) result.Route {
	return result.Route{From: o.name, Move: o.move, Exchange: s.exchange, Key: s.label.Key}
}

// pathTo is the shortest way into a queue, followed by the last hops.
func pathTo(s *queueNode, last ...result.Route) []result.Route {
	var path []result.Route
	for ; s != nil && s.from != nil && len(path)+len(last) < maxPath; s = s.from.origins[0].node {
		route := s.from.origins[0].route(s.from)
		route.To = []string{s.queue.Name}
		path = append(path, route)
	}
	slices.Reverse(path)
	return append(path, last...)
}

// eachStep visits the steps of each consumer that gets messages and can fail, once for each label.
func (g *graph) eachStep(visit func(*scenarios.Consumer, *queueNode, scenarios.Step)) {
	for _, s := range g.queueNodes {
		for _, c := range g.Consumers(s.queue.Name) {
			if g.CanFail(c) {
				for _, step := range c.OnFailure.Steps {
					visit(c, s, step)
				}
			}
		}
	}
}
