package judge

import (
	"cmp"
	"fmt"

	"dlxbench/internal/advice"
	"dlxbench/internal/notation"
	"dlxbench/internal/rabbit"
	"dlxbench/result"
)

// findEarlyAcks explains the losses of groups that ack too soon: all auto-acked ones, or else those whose last move was a republish.
func findEarlyAcks(beforeRepublish bool) func(evidence) []finding {
	return func(run evidence) (findings []finding) {
		for _, c := range run.Consumers {
			move, early, fix := result.MoveCrash, c.AutoAck, advice.AckBeforeDone
			if beforeRepublish {
				move, early, fix = result.MoveRepublish, c.AutoAck || c.AcksFirst, advice.AckBeforeRepublish
			}
			lost := run.lostIn(c.Queue, func(flow *result.Flow, queue string) bool {
				return flow.From == queue && flow.Move == move && flow.DeadEnd == "" && !flow.Doomed
			})
			if early && run.Service(c.Name) == nil && lost > 0 && (len(run.Faults) > 0 || run.moved(c.Queue, result.MoveCrash) > 0) {
				findings = append(findings, finding{Queue: c.Queue, Message: fmt.Sprintf("Consumer %q lost %s messages that it had already acked. %s", c.Name, comma(lost), fix)})
			}
		}
		return findings
	}
}

// ackTimeout is how long a group may keep a delivery; false if the broker sets no limit.
func (r evidence) ackTimeout(c result.Consumer) (seconds float64, limited bool) {
	q := cmp.Or(r.Queues[c.Queue], &result.Queue{})
	return *cmp.Or(q.ConsumerTimeout, new(rabbit.DefaultConsumerTimeout.Seconds())), !c.AutoAck && r.version().TimesOutConsumers(q.Type == "quorum")
}

func findConsumerTimeouts(run evidence) (findings []finding) {
	for _, c := range run.Consumers {
		var evidence string
		switch timeout, limited := run.ackTimeout(c); {
		case c.Timeouts > 0:
			evidence = fmt.Sprintf("passed the consumer timeout of %q %s times, and subscribed again", c.Queue, comma(c.Timeouts))
		case limited && c.LongestHold > timeout:
			evidence = fmt.Sprintf("held a delivery for %s, beyond the consumer timeout of %s, which before RabbitMQ 4.3 is looked at only once a minute", notation.Span(c.LongestHold), notation.Span(timeout))
		default:
			continue
		}
		findings = append(findings, finding{Queue: c.Queue, Message: fmt.Sprintf("Consumer %q %s. %s", c.Name, evidence, advice.ConsumerTimeout)})
	}
	return findings
}
