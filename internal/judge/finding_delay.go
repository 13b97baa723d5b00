package judge

import (
	"fmt"

	"dlxbench/internal/advice"
	"dlxbench/internal/notation"
	"dlxbench/result"
)

// blockedShare of a queue's waits must have been blocked for head-of-line.
const blockedShare = 0.01

func findHeadOfLine(run evidence) []finding {
	return perQueue(run, func(name string, q *result.Queue) string {
		d := run.Delays[name]
		if d == nil || d.Late == nil || q.DelaysRetries || d.Blocked == 0 || float64(d.Blocked) < blockedShare*float64(d.Late.Count) {
			return ""
		}
		return fmt.Sprintf("%s of %s messages in %q waited behind one with a later deadline, and came up to %s late. %s",
			comma(d.Blocked), comma(d.Late.Count), name, notation.Span(d.Late.Max), advice.HeadOfLine)
	})
}

// brokerClock is the resolution of the broker's deadlines, in seconds.
const brokerClock = 0.001

func findEarlyExpiry(run evidence) []finding {
	return perQueue(run, func(name string, _ *result.Queue) string {
		d := run.Delays[name]
		if d == nil || d.Late == nil || d.Late.Min >= -brokerClock {
			return ""
		}
		return fmt.Sprintf("%s messages left %q before their TTL, by up to %s. Look for a policy with a lower message-ttl, and for a step in the broker's clock.",
			comma(d.Early), name, notation.Span(-d.Late.Min))
	})
}
