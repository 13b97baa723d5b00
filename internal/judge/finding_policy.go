package judge

import (
	"fmt"
	"slices"

	"dlxbench/internal/notation"
	"dlxbench/internal/rabbit"
	"dlxbench/result"
)

// findPolicy looks for limits at work that the scenario did not set.
func findPolicy(run evidence) []finding {
	died, nacked := map[string]map[result.Move]*result.Flow{}, map[string]bool{}
	for i := range run.Flows {
		flow := &run.Flows[i]
		if flow.Move.ByBroker() && flow.Count > 0 {
			if died[flow.From] == nil {
				died[flow.From] = map[result.Move]*result.Flow{}
			}
			died[flow.From][flow.Move] = flow
		}
		// A nack does not say which of its queues refused.
		if flow.Nacked > 0 && !slices.ContainsFunc(flow.To, func(name string) bool { return refusesWhenFull(run.Queues[name]) }) {
			for _, name := range flow.To {
				nacked[name] = true
			}
		}
	}
	findings := perQueue(run, func(name string, q *result.Queue) string {
		sign, key := run.policyEvidence(name, q, died[name], nacked[name])
		if sign == "" {
			return ""
		}
		return fmt.Sprintf("Queue %q %s, so a policy's %s changed the experiment. "+
			`Exclude ^dlxbench\. from that policy, or use a vhost without it.`, name, sign, key)
	})
	if run.Census.SinkLimited {
		findings = append(findings, finding{Message: "A policy's max-length, max-length-bytes or message-ttl discarded messages in the queue where dlxbench counts what is dropped. " +
			`Exclude ^dlxbench\. from that policy, or use a vhost without it.`})
	}
	return deciding(result.Unknown, findings)
}

func (r evidence) policyEvidence(name string, q *result.Queue, died map[result.Move]*result.Flow, nacked bool) (sign, key string) {
	var attempts int64
	consumed := false
	for _, c := range r.Consumers {
		if c.Queue == name {
			consumed, attempts = true, max(attempts, c.MaxAttempts)
		}
	}
	limit := int64(rabbit.DefaultDeliveryLimit)
	if q.DeliveryLimit != nil {
		limit = *q.DeliveryLimit
	}
	// Faults cause nacks, redeliveries without an attempt, and the end of queues too.
	calm := len(r.Faults) == 0 && !slices.ContainsFunc(r.Flows, func(f result.Flow) bool { return f.Move == result.MoveCrash })
	expired, overflowed, delay := died[result.MoveExpired], died[result.MoveMaxLen], r.Delays[name]
	switch {
	case expired != nil && expired.Unasked:
		return "expired messages though the scenario gives them no TTL", "message-ttl"
	case delay != nil && delay.Late != nil && delay.Late.P50 < -2*brokerClock:
		return "expired most messages " + notation.Span(-delay.Late.P50) + " early", "message-ttl"
	case overflowed != nil && overflowed.Unasked:
		return "overflowed though the scenario gives it no limit", "max-length"
	case overflowed != nil && !consumed && expired == nil && calm && q.MaxBytes == nil && q.MaxLength != nil && q.Depth != nil && *q.Depth < *q.MaxLength && !r.replays(name):
		return fmt.Sprintf("overflowed at %d messages, not %d", *q.Depth, *q.MaxLength), "max-length"
	case died[result.MoveDeliveryLimit] != nil && calm && (attempts <= limit || limit < 0):
		return fmt.Sprintf("gave up on messages after %d attempts", attempts), "delivery-limit"
	case nacked && calm:
		return "refused publishes though the scenario does not have it reject any", "overflow"
	case q.Gone && q.Expires == nil && !q.Fleeting && calm:
		return "was deleted though the scenario gives it no expires", "expires"
	default:
		return "", ""
	}
}

func (r evidence) replays(queue string) bool {
	return slices.ContainsFunc(r.Flows, func(f result.Flow) bool { return f.From == queue && f.Move == result.MoveRepublish })
}
