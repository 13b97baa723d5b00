package lint

import (
	"fmt"
	"math"
	"time"

	"dlxbench/scenarios"
)

const forever = time.Duration(math.MaxInt64)

// stay is how long a message with this expiration, or nil for none, should wait in a queue.
func stay(queue *scenarios.Queue, expiration *time.Duration) time.Duration {
	longest := forever
	for _, limit := range []*time.Duration{queue.TTL, expiration} {
		if limit != nil {
			longest = min(longest, *limit)
		}
	}
	return longest
}

// renewal is how consumers declare a queue again as they republish to it.
type renewal struct {
	some, all bool          // of its arrivals follow a declare
	longest   time.Duration // that one of those stays
}

func (g *graph) renewals() map[*scenarios.Queue]renewal {
	renewals := map[*scenarios.Queue]renewal{}
	for _, c := range g.Plan.Consumers {
		for _, step := range c.OnFailure.Steps {
			for _, name := range g.Redeclares(c.Queue, step) {
				queue := g.Queue(name)
				renewals[queue] = renewal{true, true, max(renewals[queue].longest, stay(queue, step.Expiration))}
			}
		}
	}
	if len(renewals) > 0 {
		for queue := range g.reachedBy(func(o origin) bool { return !o.declares }) {
			r := renewals[queue]
			r.all = false
			renewals[queue] = r
		}
	}
	return renewals
}

// expiry says how x-expires takes messages from a queue with no consumer; "" if it takes none.
func (g *graph) expiry(queue *scenarios.Queue, r renewal) (Certainty, string) {
	if queue.Expires == 0 {
		return "", ""
	}
	certainty := Possible
	if !g.export && queue.Expires < g.Plan.Duration && len(g.Plan.Replays) == 0 {
		certainty = Certain // nothing in the scenario uses it, and messages still come when its time is up
	}
	deleted := fmt.Sprintf("is deleted with all that it holds after %s with no consumer", queue.Expires)
	switch {
	case queue.Type == scenarios.Quorum:
		// Only a consumer or a get sets last_active in rabbit_fifo; a declare merely queries the queue.
		return certainty, deleted + "; neither arrivals nor a declare keep a quorum queue alive. Remove its expiry, or use a classic queue that is declared before each republish."
	case !r.some:
		return certainty, deleted + " or declare; arrivals do not keep it alive. Remove its expiry, or declare it before each republish."
	case !r.all:
		return Possible, deleted + " or declare, and only some arrivals follow a declare. Remove its expiry, or declare it before every one."
	case r.longest >= queue.Expires:
		return Possible, deleted + " or declare, and the last messages wait longer than that. Keep their TTL below its expiry."
	}
	return "", ""
}
