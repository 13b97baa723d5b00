package page

import (
	"slices"
	"strings"

	"dlxbench/report"
	"dlxbench/result"
)

// balance accounts for a queue: in + unseenIn = out + refused + unseenOut + what it holds.
// The broker's own moves are counted only where the message is seen again, so the
// counted moves need not add up, and the difference is shown as what it is.
type balance struct {
	in, out, refused    int64
	unseenIn, unseenOut int64
}

func balanceOf(run *result.Run, name string) (b balance) {
	var nacked int64
	queue := run.Queues[name]
	for _, flow := range run.Flows {
		if flow.Kept { // the queue goes on holding them
			continue
		}
		if flow.From == name && flow.Move != result.MovePublish {
			b.out += flow.Count
		}
		if slices.Contains(flow.To, name) {
			b.in += flow.Count - flow.Returned
			// A nack does not say which of several queues it came from.
			if len(flow.To) == 1 || strings.HasPrefix(queue.Overflow, "reject-publish") {
				nacked += flow.Nacked
			}
		}
	}
	rest := b.in - b.out
	if queue.Depth != nil {
		rest -= *queue.Depth
	}
	// Under reject-publish-dlx what was nacked has left already, as dead letters.
	b.refused = max(min(nacked, rest), 0)
	b.unseenIn, b.unseenOut = max(-rest, 0), max(rest-b.refused, 0)
	return b
}

// sum writes a ledger as an equation: "1,500 published = 803 processed + 697 refused".
func sum(run *result.Run) string {
	var terms []string
	for _, fate := range fatesMet([]*result.Run{run}) {
		terms = append(terms, report.Count(fate.Count)+" "+fate.Name)
	}
	if len(terms) == 0 {
		return ""
	}
	return report.Count(run.Messages.Published) + " published = " + strings.Join(terms, " + ") + "."
}
