package result

import "fmt"

// loopAttempts is how far past its planned attempts poison must go for requeues to be a loop.
const loopAttempts = 10

// poisonExcess is how many attempts past the plan poison got at a consumer. A delivery limit that the scenario sets is a plan.
func poisonExcess(run *Run, c Consumer) int64 {
	planned := c.Planned
	if q := run.Queues[c.Queue]; q != nil && q.DeliveryLimit != nil {
		planned = max(planned, *q.DeliveryLimit+1)
	}
	return poisonAttempts(run, c) - planned
}

// poisonAttempts is bounded from both sides, since the run keeps no figure for one consumer's poison.
func poisonAttempts(run *Run, c Consumer) int64 { return min(c.MaxAttempts, run.Poison.MaxAttempts) }

func loopsPoison(run *Run, index exits, c Consumer) bool {
	return poisonExcess(run, c) >= loopAttempts && index.moved(c.Queue, MoveRequeue) >= loopAttempts
}

func findPoisonLoop(run *Run) []Finding {
	var found ranking
	index, told := exitsOf(run), map[string]bool{}
	for _, c := range run.Consumers {
		if told[c.Queue] || !loopsPoison(run, index, c) {
			continue
		}
		told[c.Queue] = true
		evidence, requeues := "", index.moved(c.Queue, MoveRequeue)
		if share := run.Poison.Share; share != nil {
			evidence += fmt.Sprintf(" Poison took %.1f%% of the run's deliveries.", 100**share)
		}
		if ended := index.moved(c.Queue, MoveDeliveryLimit); ended > 0 {
			evidence += fmt.Sprintf(" The broker's delivery limit ended the loop for %s.", comma(ended))
		}
		found.add(c.Queue, float64(requeues), "Failed messages go straight back into %q: %s requeues, and up to %s attempts at one message.%s "+
			"Reject into a dead-letter queue instead, or use a quorum queue with a low delivery_limit and a dead_letter.",
			c.Queue, comma(requeues), comma(poisonAttempts(run, c)), evidence)
	}
	return found.worstFirst()
}
