package result

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// loopAttempts beyond what was planned make a loop, rather than a few redeliveries.
const loopAttempts = 5

// inPoisonLoop tells whether a group requeued poison more often than it or its queue's limit meant to.
func (r *Run) inPoisonLoop(c Consumer) bool {
	planned := c.Planned
	if q := r.Queues[c.Queue]; q != nil && q.DeliveryLimit != nil {
		planned = max(planned, *q.DeliveryLimit+1)
	}
	return c.MaxPoisonAttempts > planned+loopAttempts && slices.ContainsFunc(r.Flows, func(f Flow) bool {
		return f.From == c.Queue && (f.Move == MoveRequeue || f.Move == MoveCrash) && f.Count > loopAttempts
	})
}

func findPoisonLoop(run *Run) (findings []Finding) {
	for _, c := range run.Consumers {
		if !run.inPoisonLoop(c) {
			continue
		}
		message := fmt.Sprintf("Poison went back to %q again and again, one message %s times", c.Queue, humanize.Comma(c.MaxPoisonAttempts))
		if share := run.Poison.Share; share != nil {
			message += fmt.Sprintf(", and took %.1f%% of all deliveries", 100**share)
		}
		if run.Latency != nil && run.Latency.Unfinished > 0 {
			message += fmt.Sprintf("; %s healthy messages never got their turn", humanize.Comma(run.Latency.Unfinished))
		}
		findings = append(findings, Finding{Queue: c.Queue, Message: message + ". Reject it into a dead-letter queue after a few attempts."})
	}
	return findings
}
