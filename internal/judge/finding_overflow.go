package judge

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"dlxbench/result"
)

func findOverflowRefused(run evidence) []finding {
	return perQueue(run, func(name string, q *result.Queue) string {
		if !refusesWhenFull(q) {
			return ""
		}
		var nacked int64
		for _, flow := range run.Flows {
			if slices.Contains(flow.To, name) {
				nacked += flow.Nacked
			}
		}
		lost := run.lostAfter(func(flow *result.Flow) bool { return run.turnedAway(flow, name) })
		switch {
		case lost > 0:
			return fmt.Sprintf("Queue %q was full (overflow: %s), and %s messages bound for it were lost: a dead letter has no publisher to nack. "+
				"Raise its limit, or dead-letter from a quorum queue with at_least_once.", name, q.Overflow, humanize.Comma(lost))
		case nacked > 0:
			return fmt.Sprintf("Queue %q was full and nacked %s publishes (overflow: %s). Raise its limit or consume faster, and have publishers handle nacks.",
				name, humanize.Comma(nacked), q.Overflow)
		default:
			return ""
		}
	})
}
