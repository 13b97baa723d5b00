package judge

import (
	"cmp"
	"fmt"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

const keepAlive = "Publishing does not keep a queue alive and its contents are not dead-lettered: keep a consumer on it, or use a message ttl in place of expires."

func findQueueExpired(run evidence) []finding {
	doomed := perQueue(run, func(name string, q *result.Queue) string {
		outlives := q.Role == result.RoleDead || q.Role == result.RoleWait && (q.TTL == nil || q.Expires != nil && run.unrenewed(q)+*q.TTL > *q.Expires)
		if q.Expires == nil || q.Gone || q.Depth == nil || *q.Depth == 0 || !outlives || run.consumed(name) || run.retains(name, *q.Expires) {
			return ""
		}
		return fmt.Sprintf("%s messages are in %q, which is deleted with them after %s without a consumer. %s", comma(*q.Depth), name, notation.Span(*q.Expires), keepAlive)
	})
	return append(deciding(result.Fail, doomed), perQueue(run, func(name string, q *result.Queue) string {
		if !run.expired(q) {
			return ""
		}
		returned := sum(run.flowsInto(name), func(f result.Flow) int64 { return f.Returned })
		lost := run.lostIn(name, run.wentWith)
		if q.Redeclared && lost+returned == 0 {
			return "" // it went when it was empty, as it is meant to
		}
		return fmt.Sprintf("Queue %q was deleted after %s without a consumer; %s messages bound for it were lost and %s publishes returned. %s",
			name, notation.Span(*q.Expires), comma(lost), comma(returned), cmp.Or(whyNotRenewed(q), keepAlive))
	})...)
}

// unrenewed is how much of its expires a queue may have used up.
func (r evidence) unrenewed(q *result.Queue) float64 {
	if q.Redeclared && q.Type != "quorum" {
		return 0
	}
	return r.Elapsed
}

func whyNotRenewed(q *result.Queue) string {
	if q.Redeclared && q.Type == "quorum" {
		return "Declaring a quorum queue again does not keep it alive: make it classic, or remove expires."
	}
	return ""
}
