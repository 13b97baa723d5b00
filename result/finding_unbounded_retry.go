package result

import (
	"cmp"
	"fmt"
)

var whyStuck = map[string]string{
	"header":           "Only a republish can raise a header, so retry by republishing, or count by x-death.",
	"x-death":          "Only a reject raises it, and a republish can reset it, so count in a header of your own.",
	"x-death-sum":      "A requeue adds nothing to x-death, and a republish starts it afresh (since RabbitMQ 4.0 even with headers copied), so count in a header of your own.",
	"x-death-length":   "x-death has one entry for each queue and reason, however often they recur, so read the entry's count.",
	"x-delivery-count": "Only a requeue on a quorum queue raises it, so count in a header of your own.",
	"redelivered":      "The flag says only yes or no, and a republish clears it, so count in a header of your own.",
}

// WhyStuck says what keeps a counter from advancing, and the fix.
func WhyStuck(counter string) string {
	return cmp.Or(whyStuck[counter], "Count in a header of your own.")
}

// endlessAttempts beyond the plan show that a last step which leads back is being taken for ever.
const endlessAttempts = 2

func findUnboundedRetry(run *Run) (findings []Finding) {
	allPlanned := sum(run.Consumers, run.plannedAttempts)
	for _, c := range run.Consumers {
		var message string
		switch {
		case c.Overrun > 0 && c.MaxCounter < c.Planned-1:
			message = fmt.Sprintf("Consumer %q should give up at attempt %d, but went on to attempt %d: its counter %s never read more than %d. %s",
				c.Name, c.Planned, c.MaxAttempts, c.Counter, c.MaxCounter, WhyStuck(c.Counter))
		case run.inPoisonLoop(c):
			continue
		case c.MaxPoisonAttempts > allPlanned+loopAttempts && run.Poison.Ledger != nil && run.Poison.Pending > 0, // by way of another group
			c.Endless && c.MaxPoisonAttempts >= c.Planned+endlessAttempts, run.stillCircling(c):
			message = fmt.Sprintf("The steps of consumer %q always lead back to %q, so poison is retried for ever (%d attempts so far). "+
				"End with a step that parks it, and count with a counter that gets there.", c.Name, c.Queue, c.MaxPoisonAttempts)
		default:
			continue
		}
		findings = append(findings, Finding{Queue: c.Queue, Message: message})
	}
	return deciding(Fail, findings)
}
