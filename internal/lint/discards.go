package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// discards reports the queues that receive failed messages and let go of them again.
func (g *graph) discards() (findings []Finding) {
	renewals := g.renewals()
	passed, seen := map[*targetsNode]bool{}, map[*scenarios.Queue]bool{}
	for _, s := range g.exchangeNodes {
		i := slices.IndexFunc(s.origins, func(o origin) bool { return o.node != nil })
		for _, f := range s.targets {
			if i < 0 || passed[f] {
				continue
			}
			passed[f] = true
			for _, to := range f.queues {
				if !seen[to.queue] && g.QueueDoubts[to.queue.Name] == "" && len(g.Consumers(to.queue.Name)) == 0 {
					seen[to.queue] = true
					findings = append(findings, g.discardsOf(to, s.origins[i], s, renewals)...)
				}
			}
		}
	}
	return findings
}

func (g *graph) discardsOf(to *queueNode, from origin, s *exchangeNode, renewals map[*scenarios.Queue]renewal) (findings []Finding) {
	queue := to.queue
	if queue.Type != scenarios.Classic && queue.Type != scenarios.Quorum {
		return nil
	}
	arrivals := "dead letters"
	if !from.deadLetters() {
		arrivals = "failed messages"
	}
	report := func(code string, certainty Certainty, move result.Move, what string) {
		in := from.route(s)
		in.To = []string{queue.Name}
		hops := []result.Route{in}
		if move != "" {
			hops = append(hops, result.Route{From: queue.Name, Move: move, DeadEnd: result.NoDeadLetter})
		}
		findings = append(findings, Finding{
			Code: code, Certainty: certainty, Queue: queue.Name, Path: pathTo(from.node, hops...),
			Message: fmt.Sprintf("%q receives %s and %s", queue.Name, arrivals, what),
		})
	}
	const fix = " If that is not its retention limit, give it a dead-letter exchange or remove the limit."
	// A quorum queue enforces reject-publish by telling its senders to stop, and a dead letter sent at most once has none.
	unenforced := queue.Type == scenarios.Quorum && queue.Bounded() && !queue.Sheds() && from.deadLetters() && !from.keeps()
	if unenforced {
		report(result.LimitNotEnforced, Possible, "", "grows past its length limit. "+advice.LimitNotEnforced)
	}
	switch {
	case queue.DeadLetter == nil && queue.TTL != nil:
		report(DLQDiscards, Deliberate, result.MoveExpired, fmt.Sprintf("discards them after %s.%s", *queue.TTL, fix))
	case queue.DeadLetter == nil && to.label.Expiring:
		report(DLQDiscards, Deliberate, result.MoveExpired, "discards them at their expiration."+fix)
	case !queue.Bounded() || unenforced:
	case queue.Overflow == scenarios.RejectPublish || queue.Overflow == scenarios.RejectPublishDLX && queue.DeadLetter == nil:
		if !from.keeps() {
			report(DLQDiscards, Deliberate, "", "refuses them once it is full, which loses them. Remove the limit, or dead-letter at least once from a quorum queue.")
		}
	case queue.DeadLetter == nil:
		report(DLQDiscards, Deliberate, result.MoveMaxLen, "discards the oldest once it is full."+fix)
	}
	if certainty, what := g.expiry(queue, renewals[queue]); what != "" {
		report(result.QueueExpired, certainty, "", what)
	}
	return findings
}
