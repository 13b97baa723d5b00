package routing

import (
	"cmp"
	"fmt"
	"slices"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// place is a queue or an exchange, which may have the same name.
type place struct {
	name     string
	exchange bool
}

// wiring is what holds of a topology whatever the message.
type wiring struct {
	parts int // queues and bindings
	// keyMatters has the queues and exchanges at or after which a message's present key decides its way.
	keyMatters map[place]bool
	// live has the exchanges from which some message might reach a queue.
	live map[place]bool
	// keyedTargets remembers whether the key matters at any of the queues.
	keyedTargets map[*Targets]bool
}

func (tr *trace) wire() *wiring {
	w := &wiring{keyedTargets: map[*Targets]bool{}}
	feeders := make(map[place][]place, len(tr.plan.Queues)) // those that pass a message on with its key
	byKey, live := []place{{scenarios.DefaultExchange, true}}, []place{{scenarios.DefaultExchange, true}}
	bind := func(bindings []scenarios.Binding, to place) {
		w.parts += 1 + len(bindings)
		for _, b := range bindings {
			source, from := tr.Exchange(b.Exchange), place{b.Exchange, true}
			if source == nil {
				continue
			}
			feeders[to] = append(feeders[to], from)
			if source.Type == scenarios.Direct || source.Type == scenarios.Topic && b.Key != "#" {
				byKey = append(byKey, from)
			}
		}
	}
	for _, e := range tr.plan.Exchanges {
		self, alternate := place{e.Name, true}, place{e.Alternate, true}
		bind(e.Bind, self)
		if e.Alternate != "" {
			feeders[alternate] = append(feeders[alternate], self)
		}
		if !e.Type.BuiltIn() || tr.vhost.ExchangeDoubts[e.Name] != "" {
			live = append(live, self)
		}
	}
	for i := range tr.plan.Queues {
		self := place{name: tr.plan.Queues[i].Name}
		bind(tr.plan.Queues[i].Bind, self)
		live = append(live, self)
	}
	w.live = upstream(feeders, live)
	for i := range tr.plan.Queues {
		if queue := &tr.plan.Queues[i]; queue.DeadLetter != nil && queue.DeadLetter.Key == nil {
			to := place{queue.DeadLetter.Exchange, true}
			feeders[to] = append(feeders[to], place{name: queue.Name})
		}
	}
	w.keyMatters = upstream(feeders, byKey)
	return w
}

// upstream is the given places and all that feed them.
func upstream(feeders map[place][]place, pending []place) map[place]bool {
	found := make(map[place]bool, len(feeders))
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !found[next] {
			found[next] = true
			pending = append(pending, feeders[next]...)
		}
	}
	return found
}

// deliver takes a send through the exchanges, and on into the queues that it is sure to reach.
func (tr *trace) deliver(s *send) {
	if !tr.HasExchange(s.exchange) {
		s.end = result.MissingExchange
		return
	}
	reached := false
	tr.Walk(s.exchange, s.mark.Label, s.mark.hidden, func(at Visit) Onward {
		if tr.steps--; !tr.live[place{at.Name, true}] {
			return Stop
		}
		doubt := tr.unseenMatch(at.Exchange, s.mark)
		if s.doubt = cmp.Or(s.doubt, doubt); !at.Type.BuiltIn() {
			return Stop
		}
		tr.steps -= at.HeaderBindings()
		for _, targets := range at.Matched {
			tr.steps -= len(targets.Exchanges)
			reached = reached || len(targets.Queues) > 0
			if len(targets.Queues) > 0 && at.Sure {
				s.fans = append(s.fans, tr.spread(s, targets))
			}
		}
		if doubt != "" {
			return InDoubt
		}
		return Follow
	})
	if reached {
		s.doubt = ""
	} else if s.doubt == "" {
		s.end = result.Unroutable
	}
}

// unseenMatch says why an exchange might route a message further than the file shows.
func (tr *trace) unseenMatch(e *Exchange, m mark) string {
	switch name := e.Name; {
	case !e.Type.BuiltIn():
		return fmt.Sprintf("exchange %q has the plugin type %q", name, e.Type)
	case e.ReadsDeaths || tr.export && e.HeaderBindings() > 0:
		return exchangeName(name) + " routes by headers, which the file does not show"
	case m.hidden && e.ChoosesByKey():
		return exchangeName(name) + " takes only some keys, and the file does not show which these messages carry"
	case tr.vhost.ExchangeDoubts[name] != "":
		return exchangeName(name) + " is in doubt: " + tr.vhost.ExchangeDoubts[name]
	}
	return ""
}

func (tr *trace) spread(s *send, targets *Targets) *fan {
	keyed, known := tr.keyedTargets[targets]
	if !known {
		keyed = slices.ContainsFunc(targets.Queues, func(q *scenarios.Queue) bool { return tr.keyMatters[place{name: q.Name}] })
		tr.keyedTargets[targets] = keyed
	}
	id := at[*Targets]{targets, s.mark.keyed(keyed)}
	f := tr.fanAt[id]
	if f == nil {
		f = &fan{}
		tr.fanAt[id], tr.steps = f, tr.steps-len(targets.Queues)
		for _, queue := range targets.Queues {
			f.stays = append(f.stays, tr.enter(queue, s.mark, s))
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
