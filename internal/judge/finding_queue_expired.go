package judge

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

const keepAlive = "Publishing does not keep a queue alive and its contents are not dead-lettered: keep a consumer on it, or use a message ttl in place of expires."

func findQueueExpired(run evidence) []finding {
	doomed := perQueue(run, func(name string, q *result.Queue) string {
		outlives := q.Role == result.RoleDead || q.Role == result.RoleWait && (q.TTL == nil || q.Expires != nil && run.Elapsed+*q.TTL > *q.Expires)
		if q.Expires == nil || q.Gone || q.Depth == nil || *q.Depth == 0 || !outlives || run.consumed(name) || run.retains(name, *q.Expires) {
			return ""
		}
		return fmt.Sprintf("%s messages are in %q, which is deleted with them after %s without a consumer. %s", humanize.Comma(*q.Depth), name, notation.Span(*q.Expires), keepAlive)
	})
	return append(deciding(result.Fail, doomed), perQueue(run, func(name string, q *result.Queue) string {
		if !expired(q) {
			return ""
		}
		var returned int64
		for _, flow := range run.Flows {
			if slices.Contains(flow.To, name) {
				returned += flow.Returned
			}
		}
		lost := run.lostAfter(func(flow *result.Flow) bool { return run.wentWith(flow, name) })
		return fmt.Sprintf("Queue %q was deleted after %s without a consumer; %s messages bound for it were lost and %s publishes returned. %s",
			name, notation.Span(*q.Expires), humanize.Comma(lost), humanize.Comma(returned), keepAlive)
	})...)
}
