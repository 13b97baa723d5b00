package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/rabbit"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// distantLimit is a delivery limit so high that it stands for none. NServiceBus sets 100,000, since a policy cannot turn it off.
const distantLimit = 1000

// hasNearLimit tells whether a queue has a delivery limit of its own that messages are meant to reach.
func hasNearLimit(queue *scenarios.Queue) bool {
	return queue.HasDeliveryLimit() && *queue.DeliveryLimit < distantLimit
}

// deliveryLimits reports an export's quorum queues that drop what is requeued too often.
func (g *graph) deliveryLimits(v rabbit.Version) (findings []Finding) {
	for i := range g.Plan.Queues {
		queue := &g.Plan.Queues[i]
		if queue.Type != scenarios.Quorum || queue.DeadLetter != nil || g.QueueDoubts[queue.Name] != "" {
			continue
		}
		if _, drops := v.DeliveryLimit(true, queue.DeliveryLimit); !drops {
			continue
		}
		f := limitDrop(queue, Certain, Possible)
		if queue.HasDeliveryLimit() && !hasNearLimit(queue) {
			f.Certainty, f.Message = Possible, f.Message+" If so high a limit stands for none, all is well."
		}
		findings = append(findings, f)
	}
	return findings
}

// limitDrop has one certainty for a queue's own limit, and another for the default.
func limitDrop(queue *scenarios.Queue, own, certainty Certainty) Finding {
	limit := fmt.Sprintf("%d times, the default limit from RabbitMQ 4.0", rabbit.DefaultDeliveryLimit)
	if queue.HasDeliveryLimit() {
		certainty, limit = own, fmt.Sprintf("its limit of %d", *queue.DeliveryLimit)
	}
	return Finding{
		Code: DeliveryLimitDrop, Certainty: certainty, Queue: queue.Name,
		Message: fmt.Sprintf("Quorum queue %q drops a message that is requeued more than %s. Give it a dead-letter exchange.", queue.Name, limit),
		Path:    []result.Route{{From: queue.Name, Move: result.MoveDeliveryLimit, DeadEnd: result.NoDeadLetter}},
	}
}

// distantLimitCycles reports an export's cycles that only the default delivery limit closes, or a very high one.
// They are sought apart, so that none hides a certain cycle through the same queues.
func (g *graph) distantLimitCycles(v rabbit.Version, reported []Finding) []Finding {
	distant := func(queue *scenarios.Queue) bool {
		_, limited := v.DeliveryLimit(queue.Type == scenarios.Quorum, queue.DeliveryLimit)
		return limited && queue.TTL == nil && !queue.Sheds() && !hasNearLimit(queue)
	}
	if !slices.ContainsFunc(g.queueNodes, func(s *queueNode) bool { return len(s.exits) > 0 && distant(s.queue) }) {
		return nil
	}
	named := namedBy(reported, result.ExpiriesCycle)
	findings := g.cycles(func(s *queueNode) *exchangeNode {
		if len(s.exits) > 0 && distant(s.queue) {
			return s.exits[0].to
		}
		return s.brokerExit()
	}, func(queue *scenarios.Queue) bool { return distant(queue) && !named[queue.Name] })
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Code != result.ExpiriesCycle })
	for i := range findings {
		f := &findings[i]
		limit, _ := v.DeliveryLimit(true, g.Queue(f.Queue).DeliveryLimit)
		f.Certainty, f.Message = Possible, fmt.Sprintf("%s It takes more than %d requeues or crashes.", f.Message, limit)
	}
	return findings
}
