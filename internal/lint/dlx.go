package lint

import (
	"fmt"
	"regexp"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// keyedFanouts reports the fanout dead-letter exchanges whose queues are bound as if each took its own keys.
func (g *graph) keyedFanouts() (findings []Finding) {
	keysOf := map[string]map[string][]string{} // by exchange, then queue
	for i := range g.Plan.Queues {
		queue := &g.Plan.Queues[i]
		for _, b := range queue.Bind {
			if e := g.Exchange(b.Exchange); e == nil || e.Type != scenarios.Fanout {
				continue
			}
			if keysOf[b.Exchange] == nil {
				keysOf[b.Exchange] = map[string][]string{}
			}
			keysOf[b.Exchange][queue.Name] = append(keysOf[b.Exchange][queue.Name], b.Key)
		}
	}
	for _, s := range g.exchangeNodes {
		bound, i := keysOf[s.exchange], slices.IndexFunc(s.origins, origin.deadLetters)
		if len(bound) < 2 || i < 0 {
			continue
		}
		delete(keysOf, s.exchange)
		route, sets := s.origins[i].route(s), map[string]bool{}
		for name, keys := range bound {
			if slices.Contains(keys, "") || slices.Contains(keys, "#") {
				continue // it asks for everything
			}
			slices.Sort(keys)
			route.To, sets[fmt.Sprintf("%q", keys)] = append(route.To, name), true
		}
		if slices.Sort(route.To); len(sets) > 1 {
			findings = append(findings, Finding{
				Code: FanoutIgnoresKeys, Certainty: Possible, Queue: route.From, Path: []result.Route{route},
				Message: fmt.Sprintf("Queues %s are bound to %q with different keys, but a fanout exchange ignores keys, so each gets every dead letter. Make it a direct exchange.",
					advice.Quoted(route.To), s.exchange),
			})
		}
	}
	return findings
}

// deadLetterName is all that tells an unused dead-letter exchange, or its queue, from any other.
var deadLetterName = regexp.MustCompile(`(?i)dl[xq]|dead.?letter|(^|[^a-z])(dead|dle?)($|[^a-z])`)

// unusedDLX reports dead-letter exchanges that nothing sends to, if there are queues that discard for want of one.
func (g *graph) unusedDLX() []Finding {
	discards := func(q *scenarios.Queue) bool {
		return q.DeadLetter == nil && (q.TTL != nil || q.Sheds() || hasNearLimit(q)) && g.QueueDoubts[q.Name] == "" && !q.Exclusive && !q.AutoDelete
	}
	var discarding []*scenarios.Queue
	used := map[string]bool{}
	for i := range g.Plan.Queues {
		if queue := &g.Plan.Queues[i]; queue.DeadLetter != nil {
			used[queue.DeadLetter.Exchange] = true
		} else if shadow, shadowed := g.Shadows[queue.Name]; shadowed {
			used[shadow.DeadLetter.Exchange] = true // shadowed-policy names the cause
		} else if discards(queue) {
			discarding = append(discarding, queue)
		}
	}
	if len(discarding) == 0 {
		return nil
	}
	for _, s := range g.exchangeNodes {
		used[s.exchange] = true
	}
	for _, e := range g.Plan.Exchanges {
		used[e.Alternate], used[e.Name] = true, used[e.Name] || len(e.Bind) > 0
	}
	// What a dead-letter queue discards is its retention.
	dlqs := g.reachedBy(func(o origin) bool { return o.node != nil })
	idle := g.idleExchanges(used, dlqs)
	discarding = slices.DeleteFunc(discarding, func(q *scenarios.Queue) bool { return dlqs[q] })
	if len(idle) == 0 || len(discarding) == 0 {
		return nil
	}
	first := discarding[0]
	f := Finding{
		Code: UnusedDLX, Certainty: Possible, Queue: first.Name,
		Path: []result.Route{{From: first.Name, Move: g.death(&queueNode{queue: first}), DeadEnd: result.NoDeadLetter}},
		Message: fmt.Sprintf("No queue dead-letters to %s, while %q discards what dies in it. Declaring an exchange is not enough: name it in the queue's x-dead-letter-exchange, or in a policy.",
			advice.Quoted(idle), first.Name),
	}
	if f.Path[0].Move == "" {
		f.Path[0].Move = result.MoveDeliveryLimit
	}
	for _, queue := range discarding[1:] {
		f.Also = append(f.Also, queue.Name)
	}
	return []Finding{f}
}

// idleExchanges lists the unused exchanges that have queues and are named for dead letters, or whose queues all are. It adds those queues to dlqs.
func (g *graph) idleExchanges(used map[string]bool, dlqs map[*scenarios.Queue]bool) (idle []string) {
	bound := map[string][]*scenarios.Queue{}
	for i := range g.Plan.Queues {
		for _, b := range g.Plan.Queues[i].Bind {
			if !used[b.Exchange] {
				bound[b.Exchange] = append(bound[b.Exchange], &g.Plan.Queues[i])
			}
		}
	}
	ordinary := func(q *scenarios.Queue) bool { return !deadLetterName.MatchString(q.Name) }
	for _, e := range g.Plan.Exchanges {
		if queues := bound[e.Name]; len(queues) > 0 && (deadLetterName.MatchString(e.Name) || !slices.ContainsFunc(queues, ordinary)) {
			idle = append(idle, e.Name)
			for _, queue := range queues {
				dlqs[queue] = true
			}
		}
	}
	return idle
}
