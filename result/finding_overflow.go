package result

import (
	"cmp"
	"fmt"
	"strings"
)

func refusesWhenFull(q *Queue) bool {
	return strings.HasPrefix(q.Overflow, "reject-publish") && (q.MaxLength != nil || q.MaxBytes != nil)
}

// room is the number of messages that a queue holds at most, with the setting behind it ("" for none).
func room(run *Run, q *Queue) (messages float64, limit string) {
	if q.MaxLength != nil {
		messages, limit = float64(*q.MaxLength), "max_length "+comma(*q.MaxLength)
	}
	if q.MaxBytes != nil {
		if fit := float64(*q.MaxBytes) / max(run.Publish.MeanSize, 1); limit == "" || fit < messages {
			messages, limit = fit, "max_bytes "+comma(*q.MaxBytes)
		}
	}
	return messages, limit
}

// mayHaveFilled asks for half of the limit only, since polls can miss the peak.
func mayHaveFilled(run *Run, q *Queue) bool {
	messages, _ := room(run, q)
	return q.MaxDepth == nil || float64(*q.MaxDepth) >= messages/2
}

func findOverflowRefused(run *Run) []Finding {
	nacked, lost := map[string]int64{}, map[string]int64{}
	for _, flow := range run.Flows {
		// A nack does not say which queue of a fan-out refused.
		filled := firstQueue(run, flow.To, func(q *Queue) bool { return refusesWhenFull(q) && mayHaveFilled(run, q) })
		nacked[cmp.Or(filled, firstQueue(run, flow.To, refusesWhenFull))] += flow.Nacked
	}
	for _, loss := range traceLosses(run) {
		if loss.flow.Nacked == 0 {
			lost[loss.full] += loss.count
		}
	}
	var found ranking
	for name, q := range run.Queues {
		if nacked[name]+lost[name] == 0 {
			continue
		}
		harm, fix := "", "Raise the limit or drain the queue faster, and have publishers send again what is nacked."
		if nacked[name] > 0 {
			harm += fmt.Sprintf(" Publishes nacked: %s.", comma(nacked[name]))
		}
		if lost[name] > 0 {
			harm += fmt.Sprintf(" Dead letters turned away, and so lost: %s.", comma(lost[name]))
			fix = "Raise the limit, or dead-letter into it from a quorum queue with at_least_once."
		}
		_, limit := room(run, q)
		found.add(name, float64(nacked[name]+lost[name]), "Queue %q was full (%s, %s).%s %s", name, limit, q.Overflow, harm, fix)
	}
	return found.worstFirst()
}
