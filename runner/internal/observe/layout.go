package observe

import (
	"cmp"
	"maps"
	"slices"

	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// layout is the topology as far as it is known. A service can add to it during a run, so it is replaced whole and never changed.
type layout struct {
	topology     *routing.Topology
	queues       map[string]*Queue
	list, polled []*Queue
}

// standing is a queue's part in a layout.
type standing struct {
	*routing.Place
	consumed             bool
	servedIn             *Queue   // where a message that is left here meets a consumer; nil if it never does
	poisonShare          float64  // of a consumed queue
	upstream, downstream []*Queue // of a queue that is not polled: the polled ones that dead-letter into it, and that it does into
}

// Topology has the routes.
func (o *Observer) Topology() *routing.Topology { return o.layout.Load().topology }

// Queue is nil for a name that is none.
func (o *Observer) Queue(name string) *Queue { return o.layout.Load().queues[name] }

// Queues lists those that can hold messages of the run.
func (o *Observer) Queues() []*Queue { return o.layout.Load().list }

// Polled lists those of them whose depth can be asked.
func (o *Observer) Polled() []*Queue { return o.layout.Load().polled }

// Learn takes the plan as it is now known, with each service among its consumers. Calls must not overlap.
func (o *Observer) Learn(plan *scenarios.Plan) *routing.Survey {
	next := &layout{topology: routing.New(plan), queues: map[string]*Queue{}}
	if last := o.layout.Load(); last != nil {
		maps.Copy(next.queues, last.queues)
	}
	survey, standings := next.topology.Survey(), map[*Queue]*standing{}
	reached := map[string]bool{}
	for _, hop := range survey.Hops {
		for _, name := range hop.To {
			reached[name] = true
		}
	}
	for i := range plan.Queues {
		spec := &plan.Queues[i]
		q := next.queues[spec.Name]
		if q == nil {
			q = &Queue{Queue: spec, Index: len(next.queues), untappable: len(plan.Services) > 0, reasons: map[string]int64{}}
			q.traced, next.queues[q.Name] = q.tracedNames(), q
		}
		s := &standing{Place: survey.Queues[q.Name]}
		// What one of its groups would get through is no poison.
		if groups := next.topology.Consumers(q.Name); len(groups) > 0 {
			s.consumed, s.poisonShare = true, slices.MinFunc(groups, func(a, b *scenarios.Consumer) int { return cmp.Compare(a.Fail.Poison, b.Fail.Poison) }).Fail.Poison
		}
		// A service's queues for its own control come and go, and may not be asked.
		if standings[q] = s; len(plan.Services) == 0 || s.consumed || reached[q.Name] || !q.Exclusive && !q.AutoDelete {
			next.list = append(next.list, q)
		}
	}
	next.polled = slices.DeleteFunc(slices.Clone(next.list), func(q *Queue) bool { return !q.Polled() })
	home := map[string]string{} // a service may take from further queues, which count as its first
	for _, c := range plan.Consumers {
		home[c.Name] = cmp.Or(home[c.Name], c.Queue)
	}
	for _, s := range standings {
		if s.Consumer != nil {
			s.servedIn = next.queues[home[s.Consumer.Name]]
		}
	}
	linkNeighbours(survey.Hops, next.queues, standings)
	for q, s := range standings {
		q.standing.Store(s)
	}
	o.layout.Store(next)
	return survey
}

// linkNeighbours gives each queue that cannot be polled the polled ones with which the broker moves its messages.
func linkNeighbours(hops []routing.Hop, queues map[string]*Queue, standings map[*Queue]*standing) {
	for _, hop := range hops {
		for _, name := range hop.To {
			from, to := queues[hop.From], queues[name]
			switch {
			case !hop.Move.ByBroker() || from.Polled() == to.Polled():
			case from.Polled() && !slices.Contains(standings[to].upstream, from):
				standings[to].upstream = append(standings[to].upstream, from)
			case to.Polled() && !slices.Contains(standings[from].downstream, to):
				standings[from].downstream = append(standings[from].downstream, to)
			}
		}
	}
}

// Place is what the routes say of the queue.
func (q *Queue) Place() *routing.Place { return q.standing.Load().Place }

// Consumed tells whether a group takes from it.
func (q *Queue) Consumed() bool { return q.standing.Load().consumed }

func (q *Queue) servedIn() *Queue { return q.standing.Load().servedIn }

// holdsOutput tells whether a queue has had only what a service made of the messages that it processed.
func (q *Queue) holdsOutput() bool {
	return q.output.Load() && !q.parks.Load() && q.Place().Role == scenarios.Dead
}
