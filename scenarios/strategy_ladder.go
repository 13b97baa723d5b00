package scenarios

import (
	"strings"
	"time"
)

// expandLadder republishes to one TTL queue for each distinct delay, so that no
// message waits behind a longer one, and then parks.
func expandLadder(e *expansion) OnFailure {
	var steps []Step
	for _, delay := range each[time.Duration](e.doc.Delays) {
		rung := e.waitQueue(".retry."+rungName(delay), new(e.brokerTime(delay, &e.doc.origin, "delays")))
		steps = append(steps, Step{Times: 1, Do: Republish, To: Target{Key: rung}})
	}
	return OnFailure{Counter: CountHeader, Steps: append(steps, e.park())}
}

// rungName writes a delay without its zero parts: 200ms, 1s, 5m, 1m30s.
func rungName(delay time.Duration) string {
	return strings.Replace(strings.Replace(delay.String(), "m0s", "m", 1), "h0m", "h", 1)
}
