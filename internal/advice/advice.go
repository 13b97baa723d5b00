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
	// Wildcard is a binding key of the direct exchange WildcardOn that would match if that were a topic exchange.
	Wildcard, WildcardOn string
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
	case route.DeadEnd == result.ExpiryCycle && route.Through == result.MoveRepublish:
		return "Before RabbitMQ 4.0 the broker believes an x-death that a republish copied, and takes a second visit to a queue in it for a cycle: drop x-death when republishing (headers: drop)."
	case route.DeadEnd == result.ExpiryCycle && route.Through == result.MoveDeliveryLimit:
		return "A delivery limit is not a reject, so the broker takes the way back for a cycle: reject the message before its limit, or dead-letter to a parking queue."
	case route.DeadEnd == result.ExpiryCycle:
		return "The broker drops a message that returns to a queue it expired from: put a reject in the cycle, or end it in a parking queue."
	case route.Exchange == "":
		return fmt.Sprintf("No queue is named %s: declare it or %s.", keys, cmp.Or(other, "correct the name"))
	case k.NoQueue:
		return fmt.Sprintf("Exchange %s leads to no queue: bind one to it.", name)
	case k.Wildcard != "":
		return fmt.Sprintf("No binding matches key %s. %s", keys, LiteralWildcard(k.Wildcard, cmp.Or(k.WildcardOn, route.Exchange)))
	case k.ByHeaders:
		return fmt.Sprintf("No binding of exchange %s matches their headers: add one that does.", name)
	default:
		return fmt.Sprintf("No binding of exchange %s matches key %s: bind a queue or %s.", name, keys, cmp.Or(other, "correct the key"))
	}
}

// LiteralWildcard says why a pattern bound to a direct exchange takes nothing, and the fix.
func LiteralWildcard(key, exchange string) string {
	return fmt.Sprintf("Exchange %q is bound with %q, but # and * are literal on a direct exchange: make it a topic exchange, or bind each key.", exchange, key)
}

var whyStuck = map[string]string{
	"header":           "Only a republish can raise a header, so retry by republishing, or count by x-death.",
	"x-death":          "Only a reject raises it, and a republish can reset it, so count in a header of your own.",
	"x-death-sum":      "A requeue adds nothing to x-death, and a republish starts it afresh (since RabbitMQ 4.0 even with headers copied), so count in a header of your own.",
	"x-death-length":   "x-death has one entry for each queue and reason, however often they recur, so read the entry's count.",
	"x-delivery-count": "Only a requeue on a quorum queue raises it, and from RabbitMQ 4.3 only one by basic.reject, so requeue with that, or count in a header of your own.",
	"x-acquired-count": "Only a requeue on a quorum queue of RabbitMQ 4.3 or later raises it, so count in a header of your own.",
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

// The causes and fixes of findings that need nothing of a route.
const (
	NackNeverCounts    = "From RabbitMQ 4.3 a basic.nack does not count toward the delivery limit: requeue with basic.reject."
	RetryFansOut       = "A retry that re-enters a shared exchange reaches every subscriber: dead-letter it straight back to its own queue."
	LimitNotEnforced   = "A quorum queue refuses only publishers, and takes dead letters beyond its limit: alert on its depth, or dead-letter at least once so that they wait at their source."
	ConsumerTimeout    = "The broker then takes the message back and ends the consumer: wait in a queue rather than in the consumer, or raise the timeout."
	AckBeforeDone      = "A crash loses what was acked and not yet handled: ack by hand, after the work."
	AckBeforeRepublish = "A crash between the ack and the republish loses the message: republish first, and ack once that is confirmed."
	HeadOfLine         = "A message expires only at the head of its queue, whatever its priority: use one queue for each delay."
)
