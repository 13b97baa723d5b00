package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// ShadowedPolicy is the code for a dead-letter exchange that a policy of a higher priority takes away.
const ShadowedPolicy = "shadowed-policy"

// policies reports what only the reader of an export knows: policies that lose, and exchanges that it infers.
func (g *graph) policies() []Finding {
	return append(g.shadowedPolicies(), g.unlistedExchanges()...)
}

// shadowedPolicies has one finding for all the queues at which one policy beats another.
func (g *graph) shadowedPolicies() (findings []Finding) {
	places := map[[2]string]int{}
	for i := range g.Plan.Queues {
		queue := &g.Plan.Queues[i]
		shadow, shadowed := g.Shadows[queue.Name]
		if !shadowed || g.wouldFeedItself(queue, shadow.DeadLetter) {
			continue
		}
		pair := [2]string{shadow.Winner, shadow.Loser}
		if at, reported := places[pair]; reported {
			findings[at].Also = append(findings[at].Also, queue.Name)
			continue
		}
		places[pair] = len(findings)
		findings = append(findings, Finding{
			Code: ShadowedPolicy, Certainty: Certain, Queue: queue.Name,
			Path: []result.Route{{From: queue.Name, Move: result.MoveReject, DeadEnd: result.NoDeadLetter}},
			Message: fmt.Sprintf("%q discards what is rejected: only one policy applies to a queue, and %q has a higher priority than %q, which names its dead-letter exchange. Copy the dead-letter keys into %[2]q.",
				queue.Name, shadow.Winner, shadow.Loser),
		})
	}
	return findings
}

// wouldFeedItself is true for the queue at the end of the route. A higher priority is the usual way to
// exempt that one from a policy for all queues.
func (g *graph) wouldFeedItself(queue *scenarios.Queue, deadLetter scenarios.DeadLetter) bool {
	reaches := func(key string) (reached bool) {
		g.Walk(deadLetter.Exchange, routing.Label{Key: key}, false, func(at routing.Visit) routing.Onward {
			reached = reached || slices.ContainsFunc(at.Matched, func(to *routing.Targets) bool { return slices.Contains(to.Queues, queue) })
			return routing.Follow
		})
		return reached
	}
	if deadLetter.Key != nil {
		return reaches(*deadLetter.Key)
	}
	return slices.ContainsFunc(queue.Bind, func(b scenarios.Binding) bool {
		return b.Exchange == deadLetter.Exchange || reaches(routing.KeyFor(b.Key))
	})
}

// unlistedExchanges keeps a route that rests on an inferred exchange from passing in silence, since
// a file written by hand may simply lack it.
func (g *graph) unlistedExchanges() (findings []Finding) {
	reported := map[string]bool{}
	for _, s := range g.exchangeNodes {
		if !g.Unlisted[s.exchange] || s.doubt != "" || reported[s.exchange] {
			continue
		}
		reported[s.exchange] = true
		from := s.origins[0]
		findings = append(findings, Finding{
			Code: UnknownRoute, Certainty: Unknown, Queue: from.name, Path: pathTo(from.node, from.route(s)),
			Message: fmt.Sprintf("Dead letters from %q go to exchange %q, of which the file has only bindings. rabbitmqctl exports an internal exchange so; if this is not one, declare it.", from.name, s.exchange),
		})
	}
	return findings
}
