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

// extract is the part of a vhost that the failures of some queues can reach.
type extract struct {
	vhost     *definitions.VHost
	topology  *routing.Topology
	exchanges []scenarios.Exchange // all of the vhost's, with stand-ins for those of plugins
	// takesDeadLetters and boundKeys are by exchange; the keys are those of queues, sorted.
	takesDeadLetters map[string]bool
	boundKeys        map[string][]string

	whole    bool // no queue was named
	chosen   map[string]bool
	subjects []*subject
	kept     *reach // of all subjects together
}

// subject is a queue that gets a publisher and a failing consumer.
type subject struct {
	queue *scenarios.Queue
	entry entry
	*reach
	rungs   []rung
	parking *scenarios.Queue // where a ladder ends, unless a reject ends it; nil if the export has no such queue
}

func (s *subject) parksByReject() bool { return s.queue.DeadLetter != nil && !s.returns }

// entry is how messages get into the imported queue.
type entry struct {
	scenarios.Publisher
	guessed bool // the binding leaves the key open
}

// reach is where the messages of one entry can go once they fail.
type reach struct {
	queues  []string                   // nearest first
	listed  map[string]bool            // the same, as a set
	labels  map[string][]routing.Label // by exchange, those that pass it
	work    map[string]bool            // queues that get what the imported one gets, so an application reads them
	broken  map[string]routing.Hop     // by queue, a dead letter that reaches no queue
	returns bool                       // a rejected message can come back
	wait    time.Duration              // the longest that TTLs hold a rejected message
}

func newReach() *reach {
	return &reach{labels: map[string][]routing.Label{}, work: map[string]bool{}, broken: map[string]routing.Hop{}, listed: map[string]bool{}}
}

func (r *reach) list(queue string) {
	if !r.listed[queue] {
		r.listed[queue], r.queues = true, append(r.queues, queue)
	}
}

func (r *reach) add(more *reach) {
	for _, name := range more.queues {
		r.list(name)
		r.work[name] = r.work[name] || more.work[name]
	}
	for exchange, labels := range more.labels {
		r.labels[exchange] = append(r.labels[exchange], labels...)
	}
	maps.Copy(r.broken, more.broken)
}

func newExtract(v *definitions.VHost) *extract {
	x := &extract{
		vhost: v, exchanges: slices.Clone(v.Plan.Exchanges), kept: newReach(),
		takesDeadLetters: map[string]bool{}, boundKeys: map[string][]string{}, chosen: map[string]bool{},
	}
	for i := range x.exchanges {
		x.exchanges[i].Type = standIn(x.exchanges[i])
	}
	x.topology = routing.New(&scenarios.Plan{Exchanges: x.exchanges, Queues: v.Plan.Queues})
	for _, q := range v.Plan.Queues {
		if q.DeadLetter != nil {
			x.takesDeadLetters[q.DeadLetter.Exchange] = true
		}
		for _, b := range q.Bind {
			x.boundKeys[b.Exchange] = append(x.boundKeys[b.Exchange], b.Key)
		}
	}
	for exchange, keys := range x.boundKeys {
		slices.Sort(keys)
		x.boundKeys[exchange] = slices.Compact(keys)
	}
	return x
}

// choose makes subjects of the queues, and keeps what they reach. Of a whole vhost it keeps the other queues too.
func (x *extract) choose(queues []string) {
	for _, name := range queues {
		if !x.chosen[name] {
			x.chosen[name], x.subjects = true, append(x.subjects, x.enter(x.topology.Queue(name)))
		}
	}
	for _, s := range x.subjects {
		x.kept.add(s.reach)
		s.rungs = x.ladder(s)
		for _, r := range s.rungs {
			x.kept.add(x.follow(s.queue, r.queue, scenarios.Publisher{To: r.to, Headers: s.entry.Headers}))
		}
		if len(s.rungs) > 0 && !s.parksByReject() {
			if s.parking = x.parkingQueue(s.queue.Name); s.parking != nil {
				x.kept.add(x.follow(s.queue, s.parking, scenarios.Publisher{To: scenarios.Target{Key: s.parking.Name}}))
			}
		}
	}
	for i := range x.vhost.Plan.Queues {
		if q := &x.vhost.Plan.Queues[i]; x.whole && !x.kept.listed[q.Name] {
			idle := x.enter(q)
			clear(idle.work)
			x.kept.add(idle.reach)
		}
	}
}

// enter picks the way into a queue that tells the most.
func (x *extract) enter(queue *scenarios.Queue) *subject {
	s := &subject{queue: queue}
	for _, e := range x.entries(queue) {
		r := x.follow(queue, queue, e.Publisher)
		// A real key that breaks is worth a run; a guessed one that breaks is a bad guess.
		telling := (len(r.broken) == 0) == e.guessed
		if s.reach == nil || telling {
			s.entry, s.reach = e, r
		}
		if telling {
			break
		}
	}
	return s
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
func (x *extract) entries(queue *scenarios.Queue) []entry {
	var ranks [4][]entry
	for _, b := range queue.Bind {
		source := x.topology.Exchange(b.Exchange)
		if source == nil {
			continue
		}
		rank := 0
		if x.takesDeadLetters[b.Exchange] {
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
			ranks[rank] = append(append(ranks[rank], e), x.otherGuesses(queue, e, source, b)...)
		}
	}
	for _, entries := range ranks {
		if len(entries) > 0 {
			return entries
		}
	}
	return []entry{{Publisher: scenarios.Publisher{To: scenarios.Target{Key: queue.Name}}}}
}

// otherGuesses tries the keys that the dead-letter exchange knows, where a binding leaves the key open.
func (x *extract) otherGuesses(queue *scenarios.Queue, e entry, source *routing.Exchange, b scenarios.Binding) (guesses []entry) {
	if !e.guessed || queue.DeadLetter == nil {
		return nil
	}
	for _, key := range x.boundKeys[queue.DeadLetter.Exchange] {
		e.To.Key = routing.KeyFor(key)
		if len(guesses) < maxEntries && source.Takes(b, routing.Label{Key: e.To.Key, Headers: &e.Headers}) {
			guesses = append(guesses, e)
		}
	}
	return guesses
}

// follow goes after every dead letter of what p sends into first, with each key that it can have on the way.
// home is the queue whose failures these are.
func (x *extract) follow(home, first *scenarios.Queue, p scenarios.Publisher) *reach {
	type arrival struct {
		queue string
		label routing.Label
	}
	r := newReach()
	published := x.topology.Publish(&p)
	r.labels[published.Exchange] = []routing.Label{published.Label}
	var arrivals []arrival
	waited := map[arrival]time.Duration{}
	arrive := func(a arrival, after time.Duration) {
		if _, seen := waited[a]; !seen {
			waited[a], arrivals = after, append(arrivals, a)
		}
		r.list(a.queue)
	}
	arrive(arrival{first.Name, published.Label}, 0)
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
		if q != home {
			after = min(after+ttl(q), scenarios.MaxDuration)
		}
		r.wait = max(r.wait, after)
		hop := x.topology.DeadLetter(q.Name, result.MoveReject, at.label)
		if len(hop.To) == 0 {
			r.broken[q.Name] = hop
		}
		_, back := slices.BinarySearch(hop.To, home.Name)
		r.returns = r.returns || back && (q == home || q.TTL != nil)
		for _, next := range hop.To {
			r.work[next] = r.work[next] || back && q != home && q.TTL != nil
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
