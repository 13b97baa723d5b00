package judge

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

func findDLQGrowing(run evidence) []finding {
	findings := perQueue(run, func(name string, q *result.Queue) string {
		outlook, growing := run.Outlook(name)
		if !growing || q.Role != result.RoleDead || run.consumed(name) {
			return ""
		}
		if outlook.Full {
			return fmt.Sprintf("Queue %q grew to its limit during the run, and sheds messages from then on. Drain it, or raise the limit.", name)
		}
		if len(run.Faults) > 0 { // what a fault parked is no trend
			return fmt.Sprintf("Queue %q filled during a run with faults. Have something drain or replay it, and alert on its depth.", name)
		}
		message := fmt.Sprintf("Queue %q grew by %s messages a second over %s: %s messages and %s of bodies an hour", name,
			notation.RoundedRate(*q.Growth), notation.Span(q.Fit.To-q.Fit.From), comma(int64(outlook.MessagesPerHour+0.5)), humanize.IBytes(uint64(outlook.BytesPerHour)))
		if outlook.FullIn != nil {
			message += ", which fills it in " + notation.Span(*outlook.FullIn)
		}
		return message + footprint("memory", q.Memory) + footprint("disk", q.Disk) + ". Have something drain it, and alert on its depth."
	})
	for i := range findings {
		findings[i].Message = whatWasParked(run) + findings[i].Message
	}
	return findings
}

// whatWasParked sets parked poison, which is the queue's job, apart from good messages that someone must replay.
func whatWasParked(run evidence) string {
	switch {
	case run.Good == nil || run.Poison.Ledger == nil:
		return ""
	case run.Good.Parked > 0:
		return "The run parked " + notation.Counted(run.Good.Parked, "good message") + ", which someone must replay. "
	case run.Poison.Parked > 0:
		return "The run parked " + notation.Counted(run.Poison.Parked, "poison message") + " and no good one. "
	default:
		return ""
	}
}

func footprint(resource string, f *result.Footprint) string {
	if f == nil {
		return ""
	}
	text := fmt.Sprintf(". Each takes %s of the broker's %s", humanize.IBytes(uint64(f.PerMessage)), resource)
	if f.AlarmIn != nil {
		text += ", whose alarm would block publishers in " + notation.Span(*f.AlarmIn)
	}
	return text
}
