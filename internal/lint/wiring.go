package lint

import (
	"cmp"
	"fmt"
	"slices"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// place is a queue or an exchange, which may have the same name.
type place struct {
	name     string
	exchange bool
}

// wire finds what holds of the topology whatever the message.
func (g *graph) wire() {
	feeders := make(map[place][]place, len(g.Plan.Queues)) // those that pass a message on with its key
	byKey, live := []place{{scenarios.DefaultExchange, true}}, []place{{scenarios.DefaultExchange, true}}
	bind := func(bindings []scenarios.Binding, to place) {
		g.parts += 1 + len(bindings)
		for _, b := range bindings {
			source, from := g.Exchange(b.Exchange), place{b.Exchange, true}
			if source == nil {
				continue
			}
			feeders[to] = append(feeders[to], from)
			if source.Type == scenarios.Direct || source.Type == scenarios.Topic && b.Key != "#" {
				byKey = append(byKey, from)
			}
		}
	}
	for _, e := range g.Plan.Exchanges {
		self, alternate := place{e.Name, true}, place{e.Alternate, true}
		bind(e.Bind, self)
		if e.Alternate != "" {
			feeders[alternate] = append(feeders[alternate], self)
		}
		if !e.Type.BuiltIn() || g.ExchangeDoubts[e.Name] != "" {
			live = append(live, self)
		}
	}
	for _, q := range g.Plan.Queues {
		bind(q.Bind, place{name: q.Name})
		live = append(live, place{name: q.Name})
	}
	g.live = upstream(feeders, live)
	for i := range g.Plan.Queues {
		if queue := &g.Plan.Queues[i]; queue.DeadLetter != nil && queue.DeadLetter.Key == nil {
			to := place{queue.DeadLetter.Exchange, true}
			feeders[to] = append(feeders[to], place{name: queue.Name})
		}
	}
	g.keyMatters = upstream(feeders, byKey)
}

// upstream is the given places and all that feed them.
func upstream(feeders map[place][]place, pending []place) map[place]bool {
	found := make(map[place]bool, len(feeders))
	for ; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !found[next] {
			found[next] = true
			pending = append(pending, feeders[next]...)
		}
	}
	return found
}

// deliver takes a message through the exchanges, and on into the queues that it is sure to reach.
func (g *graph) deliver(s *exchangeNode) {
	if !g.HasExchange(s.exchange) {
		s.end = result.MissingExchange
		return
	}
	reached := false
	g.Walk(s.exchange, s.label.Label, s.label.hidden, func(at routing.Visit) routing.Onward {
		if g.steps--; !g.live[place{at.Name, true}] {
			return routing.Stop
		}
		doubt := g.unseenMatch(at.Exchange, s.label)
		if s.doubt = cmp.Or(s.doubt, doubt); !at.Type.BuiltIn() {
			return routing.Stop
		}
		g.steps -= at.HeaderBindings()
		for _, targets := range at.Matched {
			g.steps -= len(targets.Exchanges)
			reached = reached || len(targets.Queues) > 0
			if len(targets.Queues) > 0 && at.Sure {
				s.targets = append(s.targets, g.enterTargets(s, targets))
			}
		}
		if doubt != "" {
			return routing.InDoubt
		}
		return routing.Follow
	})
	if reached {
		s.doubt = ""
	} else if s.doubt == "" {
		s.end = result.Unroutable
	}
}

// unseenMatch says why an exchange might route a message further than the file shows.
func (g *graph) unseenMatch(e *routing.Exchange, m knownLabel) string {
	switch name := e.Name; {
	case !e.Type.BuiltIn():
		return fmt.Sprintf("exchange %q has the plugin type %q", name, e.Type)
	case e.ReadsDeaths || g.export && e.HeaderBindings() > 0:
		return exchangeName(name) + " routes by headers, which the file does not show"
	case m.hidden && e.ChoosesByKey():
		return exchangeName(name) + " takes only some keys, and the file does not show which these messages carry"
	case g.ExchangeDoubts[name] != "":
		return exchangeName(name) + " is in doubt: " + g.ExchangeDoubts[name]
	}
	return ""
}

func (g *graph) enterTargets(s *exchangeNode, targets *routing.Targets) *targetsNode {
	keyed, known := g.keyedTargets[targets]
	if !known {
		keyed = slices.ContainsFunc(targets.Queues, func(q *scenarios.Queue) bool { return g.keyMatters[place{name: q.Name}] })
		g.keyedTargets[targets] = keyed
	}
	id := nodeID[*routing.Targets]{targets, s.label.keyed(keyed)}
	f := g.targetsNodeOf[id]
	if f == nil {
		f = &targetsNode{}
		g.targetsNodeOf[id], g.steps = f, g.steps-len(targets.Queues)
		for _, queue := range targets.Queues {
			f.queues = append(f.queues, g.enterQueue(queue, s.label, s))
		}
	}
	return f
}

func exchangeName(name string) string {
	if name == scenarios.DefaultExchange {
		return "the default exchange"
	}
	return fmt.Sprintf("exchange %q", name)
}
