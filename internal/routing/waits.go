package routing

import (
	"slices"
	"time"

	"dlxbench/result"
)

// Wait is a queue that a message can expire from if nobody takes it after a hop.
// It may get there by expiring from other queues first.
type Wait struct {
	Queue    string
	firstTTL *time.Duration // of the queue that the hop itself leads to
	laterTTL time.Duration  // of the queues after that one, up to Queue
	// Untouched is false if the message passes a queue with consumers, or Queue is one.
	Untouched bool
}

// Nominal is the time from the hop to the expiry, for a message with this expiration (nil for none).
func (w Wait) Nominal(expiration *time.Duration) time.Duration {
	switch {
	case w.firstTTL != nil && (expiration == nil || *w.firstTTL < *expiration):
		return *w.firstTTL + w.laterTTL
	case expiration != nil:
		return *expiration + w.laterTTL
	}
	return w.laterTTL
}

// Expiries is what becomes of a message that is left alone after a hop.
type Expiries struct {
	Waits   []Wait
	Reached []string      // every queue that it passes or ends in, nearest first
	DeadEnd *result.Route // the expiry that leads nowhere; of several, the gravest
	Doomed  bool          // no consumer can take the message before DeadEnd
}

// Expiries follows a hop through every TTL after it.
func (t *Topology) Expiries(hop Hop) Expiries {
	var found Expiries
	type arrival struct {
		hop     Hop
		wait    *Wait    // the one it came from
		expired []string // the queues that it has expired from
	}
	reached := map[string]bool{}
	for pending := []arrival{{hop: hop}}; len(pending) > 0; pending = pending[1:] {
		from := pending[0]
		for _, name := range from.hop.To {
			queue := t.queues[name]
			if reached[name] {
				continue
			}
			reached[name] = true
			found.Reached = append(found.Reached, name)
			if queue.TTL == nil && !from.hop.Label.Expiring {
				continue
			}
			wait := Wait{Queue: name, firstTTL: queue.TTL, Untouched: len(t.consumers[name]) == 0}
			if from.wait != nil {
				wait.firstTTL, wait.laterTTL = from.wait.firstTTL, from.wait.laterTTL+*queue.TTL
				wait.Untouched = wait.Untouched && from.wait.Untouched
			}
			found.Waits = append(found.Waits, wait)
			next := arrival{t.DeadLetter(name, result.MoveExpired, from.hop.Label), &wait, append(slices.Clip(from.expired), name)}
			if len(next.hop.To) > 0 && !slices.ContainsFunc(next.hop.To, func(to string) bool { return !slices.Contains(next.expired, to) }) {
				next.hop.DeadEnd, next.hop.Kept = result.ExpiryCycle, queue.DeadLetter.AtLeastOnce
			}
			if next.hop.DeadEnd != "" && (found.DeadEnd == nil || wait.Untouched && (!found.Doomed || found.DeadEnd.DeadEnd == result.NoDeadLetter)) {
				found.DeadEnd, found.Doomed = &next.hop.Route, wait.Untouched
			}
			pending = append(pending, next)
		}
	}
	return found
}
