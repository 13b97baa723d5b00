package judge

import "dlxbench/internal/notation"

func findHarnessSaturated(run evidence) []finding {
	if !run.Harness.Saturated {
		return nil
	}
	sign := " (its own timers or stamps were " + notation.Span(run.Harness.OwnDelay()) + " late at p99)"
	return []finding{{Message: "dlxbench was short of CPU" + sign + ", so the timings include its own delay; the counts hold. Give it more cores, or lower the load."}}
}
