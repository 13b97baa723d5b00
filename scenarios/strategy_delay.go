package scenarios

import "time"

// expandDelay rejects into Q.retry, whose TTL dead-letters back. Since a reject
// already means "retry", parking has to be a republish.
func expandDelay(e *expansion) OnFailure {
	wait := Queue{Role: Wait, TTL: new(time.Duration(e.doc.Delay)), DeadLetter: intoQueue(e.work().Name)}
	e.rejectInto(e.generate(".retry", wait))
	var steps []Step
	if retries := valueOr(e.doc.Retries, defaultRetries); retries > 0 {
		steps = append(steps, Step{Times: retries, Do: Reject})
	}
	park := Step{Times: 1, Do: Republish, To: Target{Key: e.parkingQueue()}}
	return OnFailure{Counter: CountXDeath, Steps: append(steps, park)}
}
