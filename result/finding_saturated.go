package result

func findHarnessSaturated(run *Run) []Finding {
	if !run.Harness.Saturated {
		return nil
	}
	evidence := ""
	if lag := run.Harness.WakeLag; lag != nil {
		evidence = " (its timers fired " + roundedTime(lag.P99) + " late at p99)"
	}
	return []Finding{{Message: "dlxbench itself fell behind" + evidence + ", so latency and lateness include its own delay. " +
		"Lower the rate, or give it cores that nothing else uses."}}
}
