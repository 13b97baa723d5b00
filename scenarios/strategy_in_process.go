package scenarios

import "time"

// expandInProcess holds the delivery and retries in the consumer, then rejects into Q.dlq.
func expandInProcess(e *expansion) OnFailure {
	e.rejectInto(e.parkingQueue())
	steps := e.retry(Step{Do: Hold, For: e.clockTime(time.Duration(e.doc.Delay))})
	return OnFailure{Counter: CountHeader, Steps: append(steps, Step{Times: 1, Do: Reject})}
}
