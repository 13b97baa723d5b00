package scenarios

import (
	"cmp"
	"math"
	"time"
)

const defaultFactor = 2

// expandBackoff republishes to one wait queue with an expiration that grows, and then parks.
func expandBackoff(e *expansion) OnFailure {
	d := e.doc
	if d.has("max") && d.Max < d.Delay {
		e.fail(blame(d.at("max"), d.at("delay")), "strategy backoff: max is below delay; raise it to %s or more", time.Duration(d.Delay))
	}
	if e.retries() >= maxSteps {
		e.fail(d.at("retries"), "strategy backoff takes at most %d retries", maxSteps-1)
		return OnFailure{}
	}
	wait := Target{Key: e.waitQueue(".retry", nil)}
	var steps []Step
	for n := range e.retries() {
		delay := float64(d.Delay) * math.Pow(float64(cmp.Or(d.Factor, defaultFactor)), float64(n))
		if d.has("max") {
			delay = min(delay, float64(d.Max))
		}
		if delay > float64(MaxDuration) {
			e.fail(d.at("retries"), "strategy backoff: retry %d would wait more than 8760h; add max, or lower retries", n+1)
			break
		}
		expiration := e.brokerTime(time.Duration(delay).Round(time.Millisecond), &d.origin, "delay")
		steps = append(steps, Step{Times: 1, Do: Republish, To: wait, Expiration: &expiration, Jitter: float64(d.Jitter)})
	}
	return OnFailure{Counter: CountHeader, Steps: append(steps, e.park())}
}
