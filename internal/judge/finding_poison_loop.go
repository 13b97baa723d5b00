package judge

import (
	"fmt"

	"dlxbench/internal/advice"
	"dlxbench/result"
)

// loopAttempts beyond what was planned make a loop, rather than a few redeliveries.
const loopAttempts = 5

// mostPlanned is where a limit that has not yet ended a loop stops being one.
const mostPlanned = 100

// plannedAttempts is the most that a group's steps, or its queue's delivery limit, mean a message to have.
func (r evidence) plannedAttempts(c result.Consumer) int64 {
	if limit, limited := r.deliveryLimit(c.Queue); limited {
		return max(c.Planned, limit+1)
	}
	return c.Planned
}

// inPoisonLoop tells whether a group requeued poison more often than was meant, or had begun to for ever.
func (r evidence) inPoisonLoop(c result.Consumer) bool {
	returns := r.moved(c.Queue, result.MoveRequeue, result.MoveCrash)
	planned := r.plannedAttempts(c)
	if r.Poison.Ledger != nil && r.Poison.Pending > 0 {
		planned = min(planned, mostPlanned)
	}
	return c.MaxPoisonAttempts > planned+loopAttempts && returns > loopAttempts ||
		r.stillCircling(c) && returns > 0 && r.moved(c.Queue, result.MoveReject, result.MoveRepublish, result.MoveHold) == 0
}

// stillCircling tells whether poison that a group's steps never put aside was there at the end, however few its rounds.
func (r evidence) stillCircling(c result.Consumer) bool {
	return c.Endless && r.Poison.Ledger != nil && r.Poison.Pending+r.Poison.Parked > 0
}

func findPoisonLoop(run evidence) (findings []finding) {
	for _, c := range run.Consumers {
		if !run.inPoisonLoop(c) || inCrashLoop(run.Service(c.Name)) {
			continue
		}
		message := fmt.Sprintf("Poison went back to %q again and again, one message %s times", c.Queue, comma(c.MaxPoisonAttempts))
		if share := run.Poison.Share; share != nil {
			message += fmt.Sprintf(", and took %.1f%% of all deliveries", 100**share)
		}
		if run.Latency != nil && run.Latency.Unfinished > 0 {
			message += fmt.Sprintf("; %s healthy messages never got their turn", comma(run.Latency.Unfinished))
		}
		fix := "Reject it into a dead-letter queue after a few attempts."
		if _, limited := run.deliveryLimit(c.Queue); limited && c.Nacks && !run.version().CountsNacks() {
			fix = advice.NackNeverCounts
		}
		findings = append(findings, finding{Queue: c.Queue, Message: message + ". " + fix})
	}
	return deciding(result.Fail, findings)
}
