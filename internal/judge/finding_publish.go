package judge

import (
	"cmp"
	"fmt"
	"strings"

	"dlxbench/internal/advice"
	"dlxbench/internal/notation"
	"dlxbench/result"
)

func findPublishReturned(run evidence) (findings []finding) {
	for _, flow := range run.Flows {
		if flow.Move != result.MovePublish || flow.Returned == 0 {
			continue
		}
		f := finding{Message: fmt.Sprintf("The broker returned %s publishes of %q, which reached no queue. ", comma(flow.Returned), flow.From)}
		if len(flow.To) == 0 {
			f.Message += advice.DeadEnd(flow.Route)
		} else {
			f.Queue = flow.To[0]
			f.Message += fmt.Sprintf("Queue %q was not there at the time: make it durable, and not exclusive, auto_delete or expiring.", flow.To[0])
		}
		findings = append(findings, f)
	}
	return deciding(result.Fail, findings, "publish.returned")
}

// reconnectTime is how long after a fault a publisher may still be away, in seconds.
const reconnectTime = 2

// publishersDisturbed is the time for which the scenario's faults may have kept publishers from the broker.
func (r evidence) publishersDisturbed() (seconds float64) {
	for _, f := range r.Faults {
		onConsumers := strings.HasPrefix(f.Do, "consumer-") || f.Do == "dependency-outage" ||
			r.Consumer(f.Target) != nil && !r.publishes(f.Target)
		if !onConsumers {
			seconds += r.EndOf(f) - f.At + reconnectTime
		}
	}
	return seconds
}

// alarmAdvice names the alarm under which the broker blocked publishers; "" if it did not.
func (r evidence) alarmAdvice() string {
	if r.Publish.Blocked == 0 {
		return ""
	}
	return fmt.Sprintf("The broker blocked publishers for %s under an alarm (%s): clear it, and run again.", notation.Span(r.Publish.Blocked), cmp.Or(r.Publish.BlockedBy, "memory or disk"))
}

func findUnconfirmed(run evidence) []finding {
	count := run.Messages.Unknown - run.Census.Held - run.Census.Untraced
	if count <= 0 || !run.Census.Finished || run.publishersDisturbed() > 0 {
		return nil
	}
	f := finding{Message: fmt.Sprintf("%s of %s messages were never confirmed and never seen, with no fault of the scenario to explain it. %s",
		comma(count), comma(run.Messages.Published), cmp.Or(run.alarmAdvice(), "Look for lost connections in the broker's log."))}
	for _, flow := range run.Flows {
		if flow.Move == result.MovePublish && len(flow.To) > 0 && flow.Count == run.Publish.Count {
			f.Queue = flow.To[0]
		}
	}
	return deciding(result.Unknown, []finding{f}, "messages.unknown")
}

func sayPublishReturned(r evidence, _ string) string {
	return "had " + notation.Counted(r.Publish.Returned, "message") + " returned by the broker"
}

func sayUnconfirmed(r evidence, _ string) string {
	return "has " + notation.Counted(r.Messages.Unknown, "message") + " of unknown fate"
}
