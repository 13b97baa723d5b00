package lint

import (
	"fmt"

	"dlxbench/internal/advice"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// earlyAcks reports the consumers that give up the broker's copy of a message while they have the only other.
func (g *graph) earlyAcks() (findings []Finding) {
	for _, c := range g.Plan.Consumers {
		if c.AutoAck {
			findings = append(findings, Finding{
				Code: result.AckBeforeDone, Certainty: Possible, Queue: c.Queue, Path: []result.Route{},
				Message: fmt.Sprintf("Consumer %q uses auto-ack. %s", c.Name, advice.AckBeforeDone),
			})
		}
	}
	g.eachStep(func(c *scenarios.Consumer, s *queueNode, step scenarios.Step) {
		if step.AckFirst && !c.AutoAck {
			findings = append(findings, Finding{
				Code: result.AckBeforeRepublish, Certainty: Possible, Queue: c.Queue, Path: []result.Route{g.Take(c.Queue, step, s.label.Label).Route},
				Message: fmt.Sprintf("Consumer %q acks before it republishes. %s", c.Name, advice.AckBeforeRepublish),
			})
		}
	})
	return Distinct(findings)
}
