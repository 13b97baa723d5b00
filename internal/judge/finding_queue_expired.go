package judge

import (
	"fmt"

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
		return fmt.Sprintf("%s messages are in %q, which is deleted with them after %s without a consumer. %s", comma(*q.Depth), name, notation.Span(*q.Expires), keepAlive)
	})
	return append(deciding(result.Fail, doomed), perQueue(run, func(name string, q *result.Queue) string {
		if !expired(q) {
			return ""
		}
		returned := sum(run.flowsInto(name), func(f result.Flow) int64 { return f.Returned })
		lost := run.lostIn(name, run.wentWith)
		return fmt.Sprintf("Queue %q was deleted after %s without a consumer; %s messages bound for it were lost and %s publishes returned. %s",
			name, notation.Span(*q.Expires), comma(lost), comma(returned), keepAlive)
	})...)
}
