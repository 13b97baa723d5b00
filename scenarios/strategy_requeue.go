package scenarios

// expandRequeue nacks with requeue: the poison loop, which only a broker's delivery limit ends.
func expandRequeue(*expansion) OnFailure { return always(Requeue) }
