package judge

import (
	"fmt"

	"dlxbench/internal/advice"
	"dlxbench/result"
)

// endlessAttempts beyond the plan show that a last step which leads back is being taken for ever.
const endlessAttempts = 2

func findUnboundedRetry(run evidence) (findings []finding) {
	allPlanned := sum(run.Consumers, run.plannedAttempts)
	for _, c := range run.Consumers {
		var message string
		switch {
		case c.Overrun > 0 && c.MaxCounter < c.Planned-1:
			message = fmt.Sprintf("Consumer %q should give up at attempt %d, but went on to attempt %d: its counter %s never read more than %d. %s",
				c.Name, c.Planned, c.MaxAttempts, c.Counter, c.MaxCounter, advice.StuckCounter(c.Counter))
		case run.inPoisonLoop(c):
			continue
		case run.Service(c.Name) != nil:
			if run.Service(c.Name).PoisonOpen == 0 || c.MaxPoisonAttempts <= run.plannedAttempts(c)+loopAttempts {
				continue
			}
			message = fmt.Sprintf("Service %q made %d attempts on one poison message, and had still not given up. Count the attempts, and park it after a few.", c.Name, c.MaxPoisonAttempts)
		case c.MaxPoisonAttempts > allPlanned+loopAttempts && run.Poison.Ledger != nil && run.Poison.Pending > 0, // by way of another group
			c.Endless && c.MaxPoisonAttempts >= c.Planned+endlessAttempts, run.stillCircling(c):
			message = fmt.Sprintf("The steps of consumer %q always lead back to %q, so poison is retried for ever (%d attempts so far). "+
				"End with a step that parks it, and count with a counter that gets there.", c.Name, c.Queue, c.MaxPoisonAttempts)
		default:
			continue
		}
		findings = append(findings, finding{Queue: c.Queue, Message: message})
	}
	return deciding(result.Fail, findings)
}
