package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

func (q *Queue) refusesWhenFull() bool {
	return q != nil && strings.HasPrefix(q.Overflow, "reject-publish") && (q.MaxLength != nil || q.MaxBytes != nil)
}

// capacity is the number of messages at which a queue is full, or 0 if it has no limit.
func (r *Run) capacity(q *Queue) (messages float64) {
	if q.MaxLength != nil {
		messages = float64(*q.MaxLength)
	}
	if q.MaxBytes != nil && r.Publish.MeanSize > 0 {
		if byBytes := float64(*q.MaxBytes) / r.Publish.MeanSize; q.MaxLength == nil || byBytes < messages {
			messages = byBytes
		}
	}
	return messages
}

// wasFull allows for depths being samples, and sizes a mean.
func (r *Run) wasFull(name string) bool {
	q := r.Queues[name]
	return q.MaxDepth != nil && float64(*q.MaxDepth) >= 0.9*r.capacity(q)
}

func findOverflowRefused(run *Run) []Finding {
	return perQueue(run, func(name string, q *Queue) string {
		if !q.refusesWhenFull() {
			return ""
		}
		var nacked, lost int64
		for _, flow := range run.Flows {
			if slices.Contains(flow.To, name) {
				nacked += flow.Nacked
			}
		}
		if run.wasFull(name) {
			lost = run.lostAfter(func(flow *Flow) bool { return slices.Contains(run.reach(flow), name) })
		}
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
