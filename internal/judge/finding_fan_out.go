package judge

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/result"
)

// findRetryFansOut looks for failures that came back to several subscribers of the publish that they began as.
func findRetryFansOut(run evidence) (findings []finding) {
	for _, retry := range run.Flows {
		if retry.Move == result.MovePublish || retry.Count == 0 || len(retry.To) < 2 {
			continue
		}
		for _, publish := range where(run.Flows, func(f result.Flow) bool { return f.Move == result.MovePublish }) {
			both := where(retry.To, func(name string) bool { return run.consumed(name) && slices.Contains(publish.To, name) })
			if len(both) > 1 {
				findings = append(findings, finding{Queue: retry.From, Message: fmt.Sprintf("%s retries went from %q through exchange %q to each of %s. %s",
					comma(retry.Count), retry.From, retry.Exchange, advice.Quoted(both), advice.RetryFansOut)})
				break
			}
		}
	}
	return deciding(result.Fail, findings)
}
