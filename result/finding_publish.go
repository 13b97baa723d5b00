package result

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

func findPublishReturned(run *Run) (findings []Finding) {
	for _, flow := range run.Flows {
		if flow.Move != MovePublish || flow.Returned == 0 {
			continue
		}
		finding := Finding{Message: fmt.Sprintf("The broker returned %s publishes of %q, which reached no queue. ", humanize.Comma(flow.Returned), flow.From)}
		if len(flow.To) == 0 {
			finding.Message += explainDeadEnd(flow.Route)
		} else {
			finding.Queue = flow.To[0]
			finding.Message += fmt.Sprintf("Queue %q was not there at the time: make it durable, and not exclusive, auto_delete or expiring.", flow.To[0])
		}
		findings = append(findings, finding)
	}
	return deciding(Fail, findings, "publish.returned")
}

// reconnectTime is how long after a fault a publisher may still be away, in seconds.
const reconnectTime = 2

// publishersDisturbed is the time for which the scenario's faults may have kept publishers from the broker.
func (r *Run) publishersDisturbed() (seconds float64) {
	for _, f := range r.Faults {
		onConsumers := strings.HasPrefix(f.Do, "consumer-") || f.Do == "dependency-outage" ||
			r.consumer(f.Target) != nil && !r.publishes(f.Target)
		if !onConsumers {
			seconds += *cmp.Or(f.End, &r.Elapsed) - f.At + reconnectTime
		}
	}
	return seconds
}

// alarmAdvice names the alarm under which the broker blocked publishers; "" if it did not.
func (r *Run) alarmAdvice() string {
	if r.Publish.Blocked == 0 {
		return ""
	}
	return fmt.Sprintf("The broker blocked publishers for %s under an alarm (%s): clear it, and run again.", Span(r.Publish.Blocked), cmp.Or(r.Publish.BlockedBy, "memory or disk"))
}

func findUnconfirmed(run *Run) []Finding {
	count := run.Messages.Unknown - run.Census.Held - run.Census.Untraced
	if count <= 0 || !run.Census.Finished || run.publishersDisturbed() > 0 {
		return nil
	}
	finding := Finding{Message: fmt.Sprintf("%s of %s messages were never confirmed and never seen, with no fault of the scenario to explain it. %s",
		humanize.Comma(count), humanize.Comma(run.Messages.Published), cmp.Or(run.alarmAdvice(), "Look for lost connections in the broker's log."))}
	for _, flow := range run.Flows {
		if flow.Move == MovePublish && len(flow.To) > 0 && flow.Count == run.Publish.Count {
			finding.Queue = flow.To[0]
		}
	}
	return deciding(Unknown, []Finding{finding}, "messages.unknown")
}
