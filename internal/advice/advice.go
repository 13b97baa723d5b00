// Package advice words the cause and the fix of what both a run and the linter can find.
package advice

import (
	"cmp"
	"fmt"

	"dlxbench/result"
)

// DeadEnd says why a route reaches no queue, and what to do.
func DeadEnd(route result.Route) string {
	switch {
	case route.DeadEnd == result.MissingExchange:
		return fmt.Sprintf("Exchange %q does not exist: declare it and bind a queue to it.", route.Exchange)
	case route.DeadEnd == result.ExpiryCycle:
		return "The broker drops a message that returns to a queue it expired from: put a reject in the cycle, or end it in a parking queue."
	case route.Exchange == "":
		return fmt.Sprintf("No queue is named %q: declare it or correct the name.", route.Key)
	default:
		return fmt.Sprintf("No binding of exchange %q matches key %q: bind a queue or correct the key.", route.Exchange, route.Key)
	}
}

var whyStuck = map[string]string{
	"header":           "Only a republish can raise a header, so retry by republishing, or count by x-death.",
	"x-death":          "Only a reject raises it, and a republish can reset it, so count in a header of your own.",
	"x-death-sum":      "A requeue adds nothing to x-death, and a republish starts it afresh (since RabbitMQ 4.0 even with headers copied), so count in a header of your own.",
	"x-death-length":   "x-death has one entry for each queue and reason, however often they recur, so read the entry's count.",
	"x-delivery-count": "Only a requeue on a quorum queue raises it, so count in a header of your own.",
	"memory":           "A crash wipes what the application remembers, so count in a header of your own, or let a quorum queue's delivery limit end the loop.",
	"redelivered":      "The flag says only yes or no, and a republish clears it, so count in a header of your own.",
}

// StuckCounter says what keeps a counter from advancing, and the fix.
func StuckCounter(counter string) string {
	return cmp.Or(whyStuck[counter], "Count in a header of your own.")
}
