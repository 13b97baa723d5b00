package judge

import (
	"fmt"

	"dlxbench/internal/advice"
	"dlxbench/result"
)

func findOverflowRefused(run evidence) []finding {
	return perQueue(run, func(name string, q *result.Queue) string {
		if !refusesWhenFull(q) {
			return ""
		}
		nacked := sum(run.flowsInto(name), func(f result.Flow) int64 { return f.Nacked })
		lost := run.lostIn(name, run.turnedAway)
		switch {
		case lost > 0:
			return fmt.Sprintf("Queue %q was full (overflow: %s), and %s messages bound for it were lost: a dead letter has no publisher to nack. "+
				"Raise its limit, or dead-letter from a quorum queue with at_least_once.", name, q.Overflow, comma(lost))
		case nacked > 0:
			return fmt.Sprintf("Queue %q was full and nacked %s publishes (overflow: %s). Raise its limit or consume faster, and have publishers handle nacks.",
				name, comma(nacked), q.Overflow)
		default:
			return ""
		}
	})
}

func findLimitNotEnforced(run evidence) []finding {
	return perQueue(run, func(name string, q *result.Queue) string {
		if !q.OverLimit() {
			return ""
		}
		return fmt.Sprintf("Queue %q held %s messages at a limit of %s. %s", name, comma(*q.MaxDepth), comma(*q.MaxLength), advice.LimitNotEnforced)
	})
}
