package result

func findExpiryCycle(run *Run) []Finding {
	return findDeadEnds(run, ExpiryCycle, func(Route) string {
		return "That leads back to a queue that they expired from, and the broker drops such a cycle. " +
			"Put a consumer's reject in the cycle, or end it in a parking queue."
	})
}
