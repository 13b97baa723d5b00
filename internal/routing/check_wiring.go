package routing

import (
	"cmp"
	"fmt"
	"slices"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// wiring is what holds of a topology whatever the message.
type wiring struct {
	parts int // queues and bindings
	// keyMatters has the queues and exchanges at or after which a message's present key decides its way.
	keyMatters map[destination]bool
	// live has the exchanges from which some message might reach a queue.
	live  map[destination]bool
	lists map[*destination]bindingList
}

// bindingList is a list of destinations, taken apart once.
type bindingList struct {
	queues     []*scenarios.Queue
	exchanges  []string
	keyMatters bool
}

func (tr *trace) wire() *wiring {
	w := &wiring{lists: map[*destination]bindingList{}}
	feeders := make(map[destination][]destination, len(tr.queues)) // those that pass a message on with its key
	byKey, live := []destination{{scenarios.DefaultExchange, true}}, []destination{{scenarios.DefaultExchange, true}}
	bind := func(bindings []scenarios.Binding, to destination) {
		w.parts += 1 + len(bindings)
		for _, b := range bindings {
			source, from := tr.exchanges[b.Exchange], destination{b.Exchange, true}
			if source == nil {
				continue
			}
			feeders[to] = append(feeders[to], from)
			if source.kind == scenarios.Direct || source.kind == scenarios.Topic && b.Key != "#" {
				byKey = append(byKey, from)
			}
		}
	}
	for _, e := range tr.plan.Exchanges {
		self, alternate := destination{e.Name, true}, destination{e.Alternate, true}
		bind(e.Bind, self)
		if e.Alternate != "" {
			feeders[alternate] = append(feeders[alternate], self)
		}
		if !isBuiltIn(tr.exchanges[e.Name].kind) || tr.vhost.ExchangeDoubts[e.Name] != "" {
			live = append(live, self)
		}
	}
	for i := range tr.plan.Queues {
		self := destination{name: tr.plan.Queues[i].Name}
		bind(tr.plan.Queues[i].Bind, self)
		live = append(live, self)
	}
	w.live = upstream(feeders, live)
	for i := range tr.plan.Queues {
		if queue := &tr.plan.Queues[i]; queue.DeadLetter != nil && queue.DeadLetter.Key == nil {
			to := destination{queue.DeadLetter.Exchange, true}
			feeders[to] = append(feeders[to], destination{name: queue.Name})
		}
	}
	w.keyMatters = upstream(feeders, byKey)
	return w
}

// upstream is the given places and all that feed them.
func upstream(feeders map[destination][]destination, pending []destination) map[destination]bool {
	found := make(map[destination]bool, len(feeders))
	for len(pending) > 0 {
		place := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !found[place] {
			found[place] = true
			pending = append(pending, feeders[place]...)
		}
	}
	return found
}

func (tr *trace) list(destinations []destination) bindingList {
	list, known := tr.lists[&destinations[0]]
	if known {
		return list
	}
	for _, to := range destinations {
		if to.exchange {
			list.exchanges = append(list.exchanges, to.name)
			continue
		}
		list.queues = append(list.queues, tr.queues[to.name])
		list.keyMatters = list.keyMatters || tr.keyMatters[to]
	}
	tr.lists[&destinations[0]] = list
	return list
}

// deliver takes a send through the exchanges, and on into the queues that it is sure to reach.
func (tr *trace) deliver(s *send) {
	if !tr.HasExchange(s.exchange) {
		s.end = result.MissingExchange
		return
	}
	type visit struct {
		name string
		sure bool // false for an alternate that only some of the messages take
	}
	reached, seen := false, map[visit]bool{}
	for visits := []visit{{s.exchange, true}}; len(visits) > 0; visits = visits[1:] {
		v := visits[0]
		if tr.steps--; seen[v] || !tr.live[destination{v.name, true}] {
			continue
		}
		seen[v] = true
		e := tr.exchanges[v.name]
		if !isBuiltIn(e.kind) {
			s.doubt = cmp.Or(s.doubt, fmt.Sprintf("exchange %q has the plugin type %q", v.name, e.kind))
			continue
		}
		matched := e.match(s.mark.Label, s.mark.hidden)
		tr.steps -= len(e.byHeaders)
		for _, destinations := range matched {
			list := tr.list(destinations)
			for _, name := range list.exchanges {
				visits = append(visits, visit{name, v.sure})
			}
			reached = reached || len(list.queues) > 0
			if len(list.queues) > 0 && v.sure {
				s.fans = append(s.fans, tr.spread(s, &destinations[0], list))
			}
		}
		doubt := tr.unseenMatch(v.name, s.mark)
		if len(matched) == 0 && e.alternate != "" {
			visits = append(visits, visit{e.alternate, v.sure && doubt == ""})
		}
		s.doubt = cmp.Or(s.doubt, doubt)
	}
	if reached {
		s.doubt = ""
	} else if s.doubt == "" {
		s.end = result.Unroutable
	}
}

// unseenMatch says why an exchange might route a message further than the file shows.
func (tr *trace) unseenMatch(name string, m mark) string {
	e := tr.exchanges[name]
	switch {
	case len(e.byHeaders) > 0 && (tr.export || slices.ContainsFunc(e.byHeaders, func(b headersBinding) bool { return readsDeaths(b.wanted) })):
		return exchangeName(name) + " routes by headers, which the file does not show"
	case m.hidden && (e.kind == scenarios.Direct && len(e.byKey) > 0 || e.kind == scenarios.Topic && e.topics.next != nil):
		return exchangeName(name) + " takes only some keys, and the file does not show which these messages carry"
	case tr.vhost.ExchangeDoubts[name] != "":
		return exchangeName(name) + " is in doubt: " + tr.vhost.ExchangeDoubts[name]
	}
	return ""
}

func (tr *trace) spread(s *send, place *destination, list bindingList) *fan {
	id := at[destination]{place, s.mark.keyed(list.keyMatters)}
	f := tr.fanAt[id]
	if f == nil {
		f = &fan{}
		tr.fanAt[id], tr.steps = f, tr.steps-len(list.queues)
		for _, queue := range list.queues {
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
