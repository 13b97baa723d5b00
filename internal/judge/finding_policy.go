package judge

import (
	"fmt"
	"slices"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

const avoidPolicy = `Exclude ^dlxbench\. from that policy, or use a vhost without it.`

// findPolicy looks for limits at work that the scenario did not set.
func findPolicy(run evidence) []finding {
	findings := perQueue(run, func(name string, q *result.Queue) string {
		sign, key := run.policyEvidence(name, q)
		if sign == "" {
			return ""
		}
		return fmt.Sprintf("Queue %q %s, so a policy's %s changed the experiment. "+avoidPolicy, name, sign, key)
	})
	if run.Census.SinkLimited {
		findings = append(findings, finding{Message: "A policy's max-length, max-length-bytes or message-ttl discarded messages in the queue where dlxbench counts what is dropped. " + avoidPolicy})
	}
	return deciding(result.Unknown, findings)
}

func (r evidence) policyEvidence(name string, q *result.Queue) (sign, key string) {
	var attempts int64
	for _, c := range r.consumersOf(name) {
		attempts = max(attempts, c.MaxAttempts)
	}
	died := map[result.Move]*result.Flow{}
	for _, flow := range r.flowsFrom(name, result.MoveExpired, result.MoveMaxLen, result.MoveDeliveryLimit) {
		if flow.Count > 0 {
			died[flow.Move] = &flow
		}
	}
	// A nack does not say which of its queues refused.
	nacked := slices.ContainsFunc(r.flowsInto(name), func(f result.Flow) bool {
		return f.Nacked > 0 && !slices.ContainsFunc(f.To, func(to string) bool { return refusesWhenFull(r.Queues[to]) })
	})
	limit, _ := r.deliveryLimit(name)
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
	case overflowed != nil && !r.consumed(name) && expired == nil && calm && q.MaxBytes == nil && q.MaxLength != nil && q.Depth != nil && *q.Depth < *q.MaxLength && len(r.flowsFrom(name, result.MoveRepublish)) == 0:
		return fmt.Sprintf("overflowed at %d messages, not %d", *q.Depth, *q.MaxLength), "max-length"
	case died[result.MoveDeliveryLimit] != nil && calm && (attempts <= limit || limit < 0):
		return fmt.Sprintf("gave up on messages after %d attempts", attempts), "delivery-limit"
	case q.Rekeyed && calm:
		return "sent dead letters elsewhere, by a key that the scenario does not set", "dead-letter-routing-key"
	case q.KeepsKey && calm && len(r.Services) == 0 && r.lostIn(name, r.vanishedAtDeath) > 0: // a service's vhost has only known policies
		return "lost dead letters that their own key would have routed", "dead-letter-routing-key"
	case nacked && calm:
		return "refused publishes though the scenario does not have it reject any", "overflow"
	case q.Gone && q.Expires == nil && !q.Fleeting && calm:
		return "was deleted though the scenario gives it no expires", "expires"
	default:
		return "", ""
	}
}

// vanishedAtDeath tells whether a queue was to dead-letter a flow's messages, and nothing else explains their loss.
func (r evidence) vanishedAtDeath(flow *result.Flow, queue string) bool {
	q := r.Queues[queue]
	dies := q.TTL != nil || q.Role == result.RoleWait || q.MaxLength != nil || q.MaxBytes != nil || r.moved(queue, result.MoveRequeue) > 0
	died := flow.From == queue && (flow.Move == result.MoveReject || flow.Move.ByBroker()) || dies && slices.Contains(r.reach(flow), queue)
	return died && explainLoss(r, *flow) == unexplained
}
