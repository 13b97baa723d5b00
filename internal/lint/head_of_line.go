package lint

import (
	"fmt"
	"time"

	"dlxbench/internal/advice"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// waits is the range of the times that messages should stay in one queue.
type waits struct {
	shortest, longest time.Duration
	in                result.Route // of the shortest
}

// headOfLine reports the wait queues in which messages with different expirations stand in one line.
func (g *graph) headOfLine() (findings []Finding) {
	all := g.expirations()
	if len(all) == 0 {
		return nil
	}
	without := g.reachedBy(origin.deadLetters) // the broker removes a dead letter's expiration
	for i := range g.Plan.Queues {
		queue := &g.Plan.Queues[i]
		w := all[queue]
		if w == nil {
			continue
		}
		if without[queue] {
			w.longest = stay(queue, nil)
		}
		if w.shortest == w.longest {
			continue
		}
		behind := "one that never expires"
		if w.longest != forever {
			behind = fmt.Sprintf("one that waits %s", w.longest)
		}
		findings = append(findings, Finding{
			Code: result.HeadOfLine, Certainty: Possible, Queue: queue.Name, Path: []result.Route{w.in},
			Message: fmt.Sprintf("A message that should wait %s in %q is late behind %s. %s", w.shortest, queue.Name, behind, advice.HeadOfLine),
		})
	}
	return findings
}

// expirations has what clients send to each queue that only expiry empties.
func (g *graph) expirations() map[*scenarios.Queue]*waits {
	all := map[*scenarios.Queue]*waits{}
	note := func(hop routing.Hop, expiration *time.Duration) {
		for _, name := range hop.To {
			queue := g.Queue(name)
			if queue.DeadLetter == nil || len(g.Consumers(name)) > 0 {
				continue
			}
			if all[queue] == nil {
				all[queue] = &waits{shortest: forever}
			}
			w, wait := all[queue], stay(queue, expiration)
			if w.longest = max(w.longest, wait); wait < w.shortest {
				w.shortest, w.in = wait, hop.Route
			}
		}
	}
	for i := range g.Plan.Publishers {
		p := &g.Plan.Publishers[i]
		hop := g.Publish(p)
		if len(p.Expiration) == 0 {
			note(hop, nil)
		}
		for _, expiration := range p.Expiration {
			note(hop, &expiration)
		}
	}
	g.eachStep(func(c *scenarios.Consumer, s *queueNode, step scenarios.Step) {
		if step.Do != scenarios.Republish {
			return
		}
		hop := g.Take(c.Queue, step, s.label.Label)
		if note(hop, step.Expiration); step.Expiration != nil && step.Jitter > 0 {
			note(hop, new(time.Duration(float64(*step.Expiration)*(1-step.Jitter)).Round(time.Millisecond)))
		}
	})
	return all
}
