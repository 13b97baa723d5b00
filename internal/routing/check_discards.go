package routing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dlxbench/internal/rabbit"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// discards reports the queues that receive failed messages and let go of them again.
func (tr *trace) discards() (findings []Finding) {
	spread, seen := map[*fan]bool{}, map[*scenarios.Queue]bool{}
	for _, s := range tr.sends {
		i := slices.IndexFunc(s.origins, func(o origin) bool { return o.stay != nil })
		for _, f := range s.fans {
			if i < 0 || spread[f] {
				continue
			}
			spread[f] = true
			for _, to := range f.stays {
				if !seen[to.queue] && tr.vhost.QueueDoubts[to.queue.Name] == "" && len(tr.consumers[to.queue.Name]) == 0 {
					seen[to.queue] = true
					findings = append(findings, discardsOf(to, s.origins[i], s)...)
				}
			}
		}
	}
	return findings
}

func discardsOf(to *stay, from origin, s *send) (findings []Finding) {
	queue := to.queue
	if queue.Type != scenarios.Classic && queue.Type != scenarios.Quorum {
		return nil
	}
	report := func(code string, certainty Certainty, move result.Move, what string) {
		in := from.route(s)
		in.To = []string{queue.Name}
		hops := []result.Route{in}
		if move != "" {
			hops = append(hops, result.Route{From: queue.Name, Move: move, DeadEnd: result.NoDeadLetter})
		}
		findings = append(findings, Finding{
			Code: code, Certainty: certainty, Queue: queue.Name, Path: pathTo(from.stay, hops...),
			Message: fmt.Sprintf("%q receives dead letters and %s", queue.Name, what),
		})
	}
	const fix = " If that is not its retention limit, give it a dead-letter exchange or remove the limit."
	atLeastOnce := from.move != result.MoveRepublish && from.stay.queue.DeadLetter.AtLeastOnce
	switch {
	case queue.DeadLetter == nil && queue.TTL != nil:
		report(DLQDiscards, Deliberate, result.MoveExpired, fmt.Sprintf("discards them after %s.%s", *queue.TTL, fix))
	case queue.DeadLetter == nil && to.mark.Expiring:
		report(DLQDiscards, Deliberate, result.MoveExpired, "discards them at their expiration."+fix)
	case !queue.Bounded():
	case queue.Overflow == scenarios.RejectPublish || queue.Overflow == scenarios.RejectPublishDLX && queue.DeadLetter == nil:
		if !atLeastOnce {
			report(DLQDiscards, Deliberate, "", "refuses them once it is full, which loses them. Remove the limit, or dead-letter at least once from a quorum queue.")
		}
	case queue.DeadLetter == nil:
		report(DLQDiscards, Deliberate, result.MoveMaxLen, "discards the oldest once it is full."+fix)
	}
	if queue.Expires > 0 {
		report(result.QueueExpired, Possible, "", fmt.Sprintf(
			"is deleted with all that it holds after %s with no consumer or declare; arrivals do not keep it alive. Remove its expiry.", queue.Expires))
	}
	return findings
}

// deliveryLimits reports an export's quorum queues that drop what is requeued too often.
func (tr *trace) deliveryLimits() (findings []Finding) {
	first, _, _ := strings.Cut(tr.vhost.Version, ".")
	major, err := strconv.Atoi(first)
	for i := range tr.plan.Queues {
		queue := &tr.plan.Queues[i]
		if queue.Type != scenarios.Quorum || queue.DeadLetter != nil || tr.vhost.QueueDoubts[queue.Name] != "" {
			continue
		}
		switch {
		case limited(queue):
			findings = append(findings, limitDrop(queue, Certain))
		case queue.DeliveryLimit != nil:
		case err != nil:
			findings = append(findings, limitDrop(queue, Unknown))
		case major >= 4:
			findings = append(findings, limitDrop(queue, Possible))
		}
	}
	return findings
}

func limitDrop(queue *scenarios.Queue, certainty Certainty) Finding {
	limit := fmt.Sprintf("%d times, the default limit from RabbitMQ 4.0", rabbit.DefaultDeliveryLimit)
	if limited(queue) {
		limit = fmt.Sprintf("its limit of %d", *queue.DeliveryLimit)
	}
	return Finding{
		Code: DeliveryLimitDrop, Certainty: certainty, Queue: queue.Name,
		Message: fmt.Sprintf("Quorum queue %q drops a message that is requeued more than %s. Give it a dead-letter exchange.", queue.Name, limit),
		Path:    []result.Route{{From: queue.Name, Move: result.MoveDeliveryLimit, DeadEnd: result.NoDeadLetter}},
	}
}
