package result

import (
	"cmp"
	"slices"
)

const countInHeader = " Republish with a count in a header of your own (counter: header)."

// stuckCounters says why each counter can fail to advance, and the fix.
var stuckCounters = map[string]string{
	"header":  "Only a republish can change a header; a requeue or reject leaves it as it was. Retry by republishing, or count by x-death after a reject.",
	"x-death": "It counts only rejects from this queue, and a republish can reset it." + countInHeader,
	"x-death-sum": "A republish starts x-death afresh if it drops the headers, and on RabbitMQ 4 even if it copies them; a requeue adds nothing to it." +
		countInHeader,
	"x-death-length": "x-death has one entry for each queue and reason, so its counts rise but its length does not. " +
		"Read the count of this queue's entry (counter: x-death).",
	"x-delivery-count": "Only a quorum queue sets it, for requeues, and it starts again when a message enters anew." + countInHeader,
	"redelivered":      "It is a flag that reads 0 or 1, and is cleared when a message enters anew." + countInHeader,
	"memory":           "Each consumer remembers only the failures that it met itself." + countInHeader,
}

// endlessRounds is how often poison must come back from the last step.
const endlessRounds = 2

func counterStuck(c Consumer) bool { return c.Overrun > 0 && c.MaxCounter < c.Planned-1 }

// lastStepReturns tells whether poison outlived the last step, and no failure was sent anywhere but back.
func lastStepReturns(run *Run, index exits, c Consumer) bool {
	if c.MaxCounter < c.Planned-1 || poisonExcess(run, c) < endlessRounds || loopsPoison(run, index, c) {
		return false
	}
	returns := false
	for _, flow := range index[c.Queue] {
		if flow.Count == 0 || slices.Contains([]Move{MoveAck, MoveRequeue, MoveExpired, MoveMaxLen}, flow.Move) {
			continue
		}
		if returns = slices.Contains(index.reached(flow.Route), c.Queue); !returns {
			return false
		}
	}
	return returns
}

func findUnboundedRetry(run *Run) []Finding {
	var found ranking
	index := exitsOf(run)
	for _, c := range run.Consumers {
		switch {
		case counterStuck(c):
			found.add(c.Queue, float64(c.Retries),
				"Consumer %q never takes its last step, planned for attempt %d: messages that went past it number %s, with up to %s attempts. "+
					"Its counter %s needs %d and never read more than %d. %s",
				c.Name, c.Planned, comma(c.Overrun), comma(c.MaxAttempts), c.Counter, c.Planned-1, c.MaxCounter,
				cmp.Or(stuckCounters[c.Counter], countInHeader[1:]))
		case lastStepReturns(run, index, c):
			found.add(c.Queue, float64(c.Retries),
				"The last step of consumer %q leads back to %q, so poison never leaves: up to %s attempts at one message. "+
					"Count the attempts, and end with a step that parks the message.", c.Name, c.Queue, comma(poisonAttempts(run, c)))
		}
	}
	return found.worstFirst()
}
