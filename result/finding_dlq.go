package result

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// Outlook is where a queue is heading at its fitted growth.
type Outlook struct {
	MessagesPerHour, BytesPerHour float64
	// FullIn is the time from empty to its length or byte limit; nil if it has none.
	FullIn *float64
	Full   bool // it got there during the run, so its growth understates its inflow
}

// Outlook projects a queue's growth. It returns false unless the fitted line gained at least two messages.
func (r *Run) Outlook(name string) (Outlook, bool) {
	q := r.Queues[name]
	if q == nil || q.Growth == nil || q.Fit == nil || *q.Growth*(q.Fit.To-q.Fit.From) < 2 {
		return Outlook{}, false
	}
	outlook := Outlook{MessagesPerHour: *q.Growth * 3600, BytesPerHour: *q.Growth * 3600 * r.Publish.MeanSize}
	if capacity := r.capacity(q); capacity > 0 {
		outlook.FullIn, outlook.Full = new(capacity / *q.Growth), q.MaxDepth != nil && float64(*q.MaxDepth)+1 > capacity
	}
	return outlook, true
}

func findDLQGrowing(run *Run) []Finding {
	return perQueue(run, func(name string, q *Queue) string {
		outlook, growing := run.Outlook(name)
		if !growing || q.Role != RoleDead {
			return ""
		}
		if outlook.Full {
			return fmt.Sprintf("Queue %q grew to its limit during the run, and sheds messages from then on. Drain it, or raise the limit.", name)
		}
		if len(run.Faults) > 0 { // what a fault parked is no trend
			return fmt.Sprintf("Queue %q filled during a run with faults. Have something drain or replay it, and alert on its depth.", name)
		}
		message := fmt.Sprintf("Queue %q grew by %s messages a second over %s: %s messages and %s of bodies an hour", name,
			roundedRate(*q.Growth), Span(q.Fit.To-q.Fit.From), humanize.Comma(int64(outlook.MessagesPerHour+0.5)), humanize.IBytes(uint64(outlook.BytesPerHour)))
		if outlook.FullIn != nil {
			message += ", which fills it in " + Span(*outlook.FullIn)
		}
		return message + ". Have something drain it, and alert on its depth."
	})
}
