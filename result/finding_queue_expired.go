package result

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

func findQueueExpired(run *Run) []Finding {
	return perQueue(run, func(name string, q *Queue) string {
		if !q.expired() {
			return ""
		}
		var returned int64
		for _, flow := range run.Flows {
			if slices.Contains(flow.To, name) {
				returned += flow.Returned
			}
		}
		lost := run.lostAfter(func(flow *Flow) bool { return run.wentWith(flow, name) })
		return fmt.Sprintf("Queue %q was deleted after %s without a consumer; %s messages bound for it were lost and %s publishes returned. "+
			"Publishing does not keep a queue alive and its contents are not dead-lettered: keep a consumer on it, or use a message ttl in place of expires.",
			name, Span(*q.Expires), humanize.Comma(lost), humanize.Comma(returned))
	})
}
