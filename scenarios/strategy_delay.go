package scenarios

import "time"

// expandDelay rejects into Q.retry, whose TTL dead-letters back. Since a reject
// already means "retry", parking has to be a republish.
func expandDelay(e *expansion) OnFailure {
	e.rejectInto(e.waitQueue(".retry", new(e.brokerTime(time.Duration(e.doc.Delay), &e.doc.origin, "delay"))))
	return OnFailure{Counter: CountXDeath, Steps: append(e.retry(Step{Do: Reject}), e.park())}
}
