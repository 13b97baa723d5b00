package result

func findHarnessSaturated(run *Run) []Finding {
	if !run.Harness.Saturated {
		return nil
	}
	evidence := ""
	if lag := run.Harness.WakeLag; lag != nil {
		evidence = " (its own timers fired " + Span(lag.P99) + " late at p99)"
	}
	return []Finding{{Message: "dlxbench was short of CPU" + evidence + ", so the timings include its own delay; the counts hold. Give it more cores, or lower the load."}}
}
