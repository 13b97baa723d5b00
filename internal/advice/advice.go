// Package advice words the cause and the fix of what both a run and the linter can find.
package advice

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"dlxbench/result"
)

// Known is what a topology tells of a dead end beyond its route. All of it is optional.
type Known struct {
	Keys             []string // all that end there, if not only the route's
	MissingAlternate string   // the exchange's alternate, if that does not exist
	NoQueue          bool     // the exchange leads to none, whatever the message
	ByHeaders        bool
	KeptKey          bool // a dead letter has the key that it was published with
}

// DeadEnd says why a route reaches no queue, and what to do.
func DeadEnd(route result.Route) string { return Known{}.DeadEnd(route) }

// DeadEnd is the more exact for what is known.
func (k Known) DeadEnd(route result.Route) string {
	name, keys, other := strconv.Quote(route.Exchange), cmp.Or(Quoted(k.Keys), strconv.Quote(route.Key)), ""
	if k.MissingAlternate != "" {
		name += fmt.Sprintf(", whose alternate %q does not exist,", k.MissingAlternate)
	}
	if k.KeptKey {
		other = "set a dead-letter routing key"
	}
	switch {
	case route.DeadEnd == result.MissingExchange:
		return fmt.Sprintf("Exchange %s does not exist: declare it and bind a queue to it.", name)
	case route.DeadEnd == result.ExpiryCycle:
		return "The broker drops a message that returns to a queue it expired from: put a reject in the cycle, or end it in a parking queue."
	case route.Exchange == "":
		return fmt.Sprintf("No queue is named %s: declare it or %s.", keys, cmp.Or(other, "correct the name"))
	case k.NoQueue:
		return fmt.Sprintf("Exchange %s leads to no queue: bind one to it.", name)
	case k.ByHeaders:
		return fmt.Sprintf("No binding of exchange %s matches their headers: add one that does.", name)
	default:
		return fmt.Sprintf("No binding of exchange %s matches key %s: bind a queue or %s.", name, keys, cmp.Or(other, "correct the key"))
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

// Quoted names the first few of a list.
func Quoted(names []string) string {
	const most = 5
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, strconv.Quote(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}
