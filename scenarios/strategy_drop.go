package scenarios

// expandDrop acks a failed message and forgets it.
func expandDrop(*expansion) OnFailure { return always(Drop) }
