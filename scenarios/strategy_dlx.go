package scenarios

// expandDLX rejects into Q.dlq.
func expandDLX(e *expansion) OnFailure {
	e.rejectInto(e.parkingQueue())
	return always(Reject)
}
