package judge

import (
	"fmt"
)

// A storm needs a dependency that turns away a tenth of its calls, a third of them retries.
const (
	stormRefusals = 0.1
	stormRetries  = 1.0 / 3
)

func findRetryStorm(run evidence) (findings []finding) {
	for _, c := range run.Consumers {
		refused := float64(c.OverCapacity)
		if refused == 0 || refused < stormRefusals*float64(c.Attempts) || float64(c.RetriesOverCapacity) < stormRetries*refused {
			continue
		}
		findings = append(findings, finding{Queue: c.Queue, Message: fmt.Sprintf(
			"The dependency of %q turned away %s of %s calls, and %.0f%% of those were retries, which feed the overload that caused them. "+
				"Wait longer between attempts, or make fewer.",
			c.Name, comma(c.OverCapacity), comma(c.Attempts), 100*float64(c.RetriesOverCapacity)/refused)})
	}
	return findings
}
