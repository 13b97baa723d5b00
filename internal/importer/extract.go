package importer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"dlxbench/internal/definitions"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// extract is the part of a vhost that one queue's failures can reach.
type extract struct {
	vhost     *definitions.VHost
	topology  *routing.Topology
	exchanges []scenarios.Exchange // all of the vhost's, with stand-ins for those of plugins
	queue     *scenarios.Queue
	entry     entry
	*reach
}

// entry is how messages get into the imported queue.
type entry struct {
	scenarios.Publisher
	guessed bool // the binding leaves the key open
}

// reach is where the messages of one entry can go once they fail.
type reach struct {
	queues  []string                   // nearest first
	labels  map[string][]routing.Label // by exchange, those that pass it
	work    map[string]bool            // queues that get what the imported one gets, so an application reads them
	broken  map[string]routing.Hop     // by queue, a dead letter that reaches no queue
	returns bool                       // a rejected message can come back
	wait    time.Duration              // the longest that TTLs hold a rejected message
}

func newExtract(v *definitions.VHost, queue string) *extract {
	x := &extract{vhost: v, exchanges: slices.Clone(v.Plan.Exchanges)}
	for i := range x.exchanges {
		x.exchanges[i].Type = standIn(x.exchanges[i])
	}
	x.topology = routing.New(&scenarios.Plan{Exchanges: x.exchanges, Queues: v.Plan.Queues})
	x.queue = x.topology.Queue(queue)
	for _, e := range x.entries() {
		r := x.follow(e)
		// A real key that breaks is worth a run; a guessed one that breaks is a bad guess.
		telling := (len(r.broken) == 0) == e.guessed
		if x.reach == nil || telling {
			x.entry, x.reach = e, r
		}
		if telling {
			break
		}
	}
	return x
}

func standIn(e scenarios.Exchange) scenarios.ExchangeType {
	delayed, _ := e.Arguments["x-delayed-type"].(string)
	for _, kind := range []scenarios.ExchangeType{e.Type, scenarios.ExchangeType(delayed)} {
		if kind.BuiltIn() {
			return kind
		}
	}
	return scenarios.Fanout
}

// maxEntries bounds the search for a queue with very many bindings.
const maxEntries = 32

// entries lists the likeliest ways in. Bindings that may only bring retries back come last, and
// before them those that leave the key open.
func (x *extract) entries() []entry {
	takesDeadLetters := map[string]bool{}
	for _, q := range x.vhost.Plan.Queues {
		if q.DeadLetter != nil {
			takesDeadLetters[q.DeadLetter.Exchange] = true
		}
	}
	var ranks [4][]entry
	for _, b := range x.queue.Bind {
		source := x.topology.Exchange(b.Exchange)
		if source == nil {
			continue
		}
		rank := 0
		if takesDeadLetters[b.Exchange] {
			rank = 2
		}
		e := entry{Publisher: scenarios.Publisher{To: scenarios.Target{Exchange: b.Exchange, Key: b.Key}}}
		switch source.Type {
		case scenarios.Topic:
			e.To.Key = routing.KeyFor(b.Key)
			e.guessed = e.To.Key != b.Key
		case scenarios.Headers:
			e.guessed, e.Headers = true, maps.Clone(b.Arguments)
			for _, reserved := range []string{"x-match", "CC", "BCC"} {
				delete(e.Headers, reserved)
			}
		case scenarios.Fanout:
			e.guessed = true
		}
		if !source.Takes(b, routing.Label{Key: e.To.Key, Headers: &e.Headers}) {
			continue
		}
		if e.guessed {
			rank++
		}
		if len(ranks[rank]) < maxEntries {
			ranks[rank] = append(append(ranks[rank], e), x.otherGuesses(e, source, b)...)
		}
	}
	for _, entries := range ranks {
		if len(entries) > 0 {
			return entries
		}
	}
	return []entry{{Publisher: scenarios.Publisher{To: scenarios.Target{Key: x.queue.Name}}}}
}

// otherGuesses tries the keys that the dead-letter exchange knows, where a binding leaves the key open.
func (x *extract) otherGuesses(e entry, source *routing.Exchange, b scenarios.Binding) (guesses []entry) {
	if !e.guessed || x.queue.DeadLetter == nil {
		return nil
	}
	for _, key := range x.boundKeys(x.queue.DeadLetter.Exchange) {
		e.To.Key = routing.KeyFor(key)
		if len(guesses) < maxEntries && source.Takes(b, routing.Label{Key: e.To.Key, Headers: &e.Headers}) {
			guesses = append(guesses, e)
		}
	}
	return guesses
}

// boundKeys lists the keys with which queues are bound to an exchange.
func (x *extract) boundKeys(exchange string) []string {
	keys := map[string]bool{}
	for _, q := range x.vhost.Plan.Queues {
		for _, b := range q.Bind {
			if b.Exchange == exchange {
				keys[b.Key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// follow goes after every dead letter, with each key that a message can have on the way.
func (x *extract) follow(e entry) *reach {
	type arrival struct {
		queue string
		label routing.Label
	}
	r := &reach{labels: map[string][]routing.Label{}, work: map[string]bool{}, broken: map[string]routing.Hop{}}
	published := x.topology.Publish(&e.Publisher)
	r.labels[published.Exchange] = []routing.Label{published.Label}
	var arrivals []arrival
	waited, listed := map[arrival]time.Duration{}, map[string]bool{}
	arrive := func(a arrival, after time.Duration) {
		if _, seen := waited[a]; !seen {
			waited[a], arrivals = after, append(arrivals, a)
		}
		if !listed[a.queue] {
			listed[a.queue], r.queues = true, append(r.queues, a.queue)
		}
	}
	arrive(arrival{x.queue.Name, published.Label}, 0)
	passed := map[arrival]bool{}
	for i := 0; i < len(arrivals); i++ {
		at := arrivals[i]
		q := x.topology.Queue(at.queue)
		if _, gets := slices.BinarySearch(published.To, q.Name); gets {
			arrive(arrival{q.Name, published.Label}, 0)
		}
		if q.DeadLetter == nil {
			continue
		}
		after := waited[at]
		if q != x.queue {
			after = min(after+ttl(q), scenarios.MaxDuration)
		}
		r.wait = max(r.wait, after)
		hop := x.topology.DeadLetter(q.Name, result.MoveReject, at.label)
		if len(hop.To) == 0 {
			r.broken[q.Name] = hop
		}
		_, back := slices.BinarySearch(hop.To, x.queue.Name)
		r.returns = r.returns || back && (q == x.queue || q.TTL != nil)
		for _, next := range hop.To {
			r.work[next] = r.work[next] || back && q != x.queue && q.TTL != nil
			arrive(arrival{next, hop.Label}, after)
		}
		x.topology.Walk(hop.Exchange, hop.Label, false, func(at routing.Visit) routing.Onward {
			step := arrival{at.Name, hop.Label}
			if passed[step] {
				return routing.Stop
			}
			passed[step], r.labels[at.Name] = true, append(r.labels[at.Name], hop.Label)
			return routing.Follow
		})
	}
	return r
}

// ttl is 0 for a queue that has none.
func ttl(q *scenarios.Queue) time.Duration { return *cmp.Or(q.TTL, new(time.Duration)) }
