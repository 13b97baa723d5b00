package result

func findHarnessSaturated(run *Run) []Finding {
	if !run.Harness.Saturated {
		return nil
	}
	evidence := " (its own timers or stamps were " + Span(run.Harness.OwnDelay()) + " late at p99)"
	return []Finding{{Message: "dlxbench was short of CPU" + evidence + ", so the timings include its own delay; the counts hold. Give it more cores, or lower the load."}}
}
