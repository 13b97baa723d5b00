package scenarios

import (
	"time"

	"dlxbench/internal/notation"
)

// expandLadder republishes to one TTL queue for each distinct delay, so that no
// message waits behind a longer one, and then parks.
func expandLadder(e *expansion) OnFailure {
	var steps []Step
	for _, delay := range each[time.Duration](e.doc.Delays) {
		rung := e.waitQueue(".retry."+notation.DurationText(delay), new(e.brokerTime(delay, &e.doc.origin, "delays")))
		steps = append(steps, Step{Times: 1, Do: Republish, To: Target{Key: rung}})
	}
	return OnFailure{Counter: CountHeader, Steps: append(steps, e.park())}
}
