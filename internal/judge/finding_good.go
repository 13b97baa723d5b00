package judge

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

// perConsumedQueue gives a finding for each consumed queue of whose good messages describe has
// something to say. A check on their fate, in the run or in the queue's groups, overrules it.
func perConsumedQueue(run evidence, verdict result.Verdict, fate string, describe func(result.Consumer) string) (findings []finding) {
	seen := map[string]bool{}
	for _, c := range run.Consumers {
		if c.Good == nil || seen[c.Queue] {
			continue
		}
		if message := describe(c); message != "" {
			seen[c.Queue] = true
			findings = append(findings, finding{Queue: c.Queue, Message: message, paths: []string{"consumers[" + c.Name + "].good." + fate}})
		}
	}
	return deciding(verdict, findings, "good."+fate, "consumers[*].good."+fate)
}

// shortestRetention is the least TTL that can be a dead-letter queue's time for someone to act.
const shortestRetention = time.Hour

func findGoodDropped(run evidence) []finding {
	findings := perConsumedQueue(run, result.Fail, "dropped", func(c result.Consumer) string {
		if c.Good.Dropped == 0 {
			return ""
		}
		return fmt.Sprintf("%s good messages for %q were discarded, though a later attempt would have got them through. %s",
			comma(c.Good.Dropped), c.Queue, explainDrop(run, c))
	})
	// A check cannot overrule what it does not yet count.
	later := result.Fail
	if run.checked["good.dropped"] {
		later = result.Unknown
	}
	for _, d := range run.Doomed {
		if d.End.DeadEnd == result.NoDeadLetter && d.Good > 0 && !run.retains(d.Queue, d.Within) {
			findings = append(findings, finding{Queue: d.Queue, Verdict: later, Message: fmt.Sprintf(
				"%s good messages wait in %q, and will be discarded within %s. %s", comma(d.Good), d.Queue, notation.Span(d.Within), explainDiscard(d.End))})
		}
	}
	if len(findings) > 0 || run.Good == nil || run.Good.Parked == 0 {
		return findings
	}
	for _, flow := range run.Flows {
		if q := run.Queues[flow.From]; flow.Move == result.MoveExpired && flow.DeadEnd == result.NoDeadLetter && flow.Count > 0 && q != nil && q.Role == result.RoleWait {
			findings = append(findings, finding{Queue: flow.From, Verdict: result.Fail, Message: fmt.Sprintf(
				"%s messages were discarded where they waited for a retry, and only copies of them are parked. %s", comma(flow.Count), explainDiscard(flow.Route))})
		}
	}
	return findings
}

// retains tells whether a dead-letter queue keeps messages for long enough that someone can act.
func (r evidence) retains(name string, seconds float64) bool {
	q := r.Queues[name]
	return q != nil && q.Role == result.RoleDead && seconds*max(r.TimeScale, 1) >= shortestRetention.Seconds()
}

func findConsumersIdle(run evidence) []finding {
	if len(run.Consumers) == 0 || run.Good == nil || run.Poison.Ledger == nil || run.Good.Published+run.Poison.Published > 0 || run.Publish.Returned > 0 || !run.Complete {
		return nil
	}
	queue := run.Consumers[0].Queue
	return []finding{{Queue: queue, Verdict: result.Unknown, Message: fmt.Sprintf("No message was bound for a consumer, so nothing was tested. Publish to %q, or bind it.", queue)}}
}

// explainDrop names the busiest move that discards, among those that the group's messages can reach.
func explainDrop(run evidence, c result.Consumer) string {
	reach := map[string]bool{}
	for _, name := range run.reachable([]string{c.Queue}, func(move result.Move) bool { return move != result.MovePublish }) {
		reach[name] = true
	}
	var busiest result.Flow
	for _, flow := range run.Flows {
		discards := flow.Move == result.MoveDrop || flow.DeadEnd == result.NoDeadLetter
		if discards && flow.Count > 0 && (reach[flow.From] && !reach[busiest.From] || reach[flow.From] == reach[busiest.From] && flow.Count > busiest.Count) {
			busiest = flow
		}
	}
	if busiest.Count == 0 {
		return "Give the queues on their way a dead_letter."
	}
	return explainDiscard(busiest.Route)
}

func explainDiscard(route result.Route) string {
	switch route.Move {
	case result.MoveDrop:
		return fmt.Sprintf("The consumer of %q drops what fails: retry it, and then park it.", route.From)
	case result.MoveExpired:
		return fmt.Sprintf("They expire from %q, which has no dead-letter exchange: give it a dead_letter that leads back or to a parking queue.", route.From)
	default:
		return fmt.Sprintf("They end at %s, which has no dead-letter exchange: give it a dead_letter.", describeMove(route))
	}
}

// loopsAtTheEnd tells whether a group was still putting messages back, again and again, in the run's last seconds.
func (r evidence) loopsAtTheEnd(c result.Consumer) bool {
	if q := r.Queues[c.Queue]; q != nil && q.DelaysRetries || c.MaxAttempts <= min(r.plannedAttempts(c), mostPlanned)+loopAttempts {
		return false
	}
	const lastSeconds = 2 // a consumer that crashes is away for up to one
	for _, sample := range r.Series {
		for i, count := range sample.Flows[:min(len(sample.Flows), len(r.Flows))] {
			if f := &r.Flows[i]; count > 0 && sample.T > r.Elapsed-lastSeconds && f.From == c.Queue && (f.Move == result.MoveRequeue || f.Move == result.MoveCrash) {
				return true
			}
		}
	}
	return false
}

func findGoodStuck(run evidence) []finding {
	return perConsumedQueue(run, result.Fail, "pending", func(c result.Consumer) string {
		if c.Good.Pending == 0 || !run.loopsAtTheEnd(c) {
			return ""
		}
		return fmt.Sprintf("%s good messages were stuck in %q, where failed ones went round without a pause, one %s times. "+
			"Put a failed message aside: in a wait queue, and after a few attempts in a dead-letter queue.",
			comma(c.Good.Pending), c.Queue, comma(c.MaxAttempts))
	})
}

func findGoodPending(run evidence) []finding {
	doomed := sum(run.Doomed, func(d result.Doomed) int64 { return d.Good })
	return perConsumedQueue(run, result.Unknown, "pending", func(c result.Consumer) string {
		if c.Good.Pending == 0 || !run.Complete || run.loopsAtTheEnd(c) || run.Good != nil && run.Good.Pending <= doomed && run.Good.Parked == 0 {
			return "" // the stop, the loop or the dead end is the news
		}
		return fmt.Sprintf("%s good messages for %q were still waiting when the drain ended, so their fate is open. %s",
			comma(c.Good.Pending), c.Queue, run.drainAdvice(c.Queue))
	})
}

// drainAdvice adds the longest retry chain, and the time to work off the queue at the pace so far.
func (r evidence) drainAdvice(name string) string {
	q := r.Queues[name]
	attempts := sum(r.consumersOf(name), func(c result.Consumer) int64 { return c.Attempts })
	if q == nil || attempts == 0 && q.Chain == 0 {
		return "Its consumers took none: lengthen drain, or shorten their work."
	}
	needed := max(r.Elapsed-r.Window, 0) + q.Chain
	if q.Depth != nil && attempts > 0 {
		needed += float64(*q.Depth) * r.Elapsed / float64(attempts) * float64(max(r.Deliveries.Attempts, 1)) / float64(max(r.Deliveries.Attempts-r.Deliveries.Failed, 1))
	}
	const margin = 1.2
	return fmt.Sprintf("About drain: %s would settle them.", notation.Span(math.Ceil(margin*needed*max(r.TimeScale, 1))))
}

func sayGoodDropped(r evidence, queue string) string {
	if r.Good == nil || r.Good.Dropped == 0 {
		return "left good messages to be discarded from " + queue
	}
	return "dropped " + notation.Counted(r.Good.Dropped, "good message")
}

func (r evidence) goodPending() string {
	return notation.Counted(cmp.Or(r.Good, &result.Good{}).Pending, "good message")
}

func sayGoodStuck(r evidence, _ string) string {
	if r.Has(result.PoisonLoop) {
		return "left " + r.goodPending() + " stuck behind a poison loop"
	}
	return "left " + r.goodPending() + " stuck behind a loop of redeliveries"
}

func sayGoodPending(r evidence, _ string) string {
	return "still had " + r.goodPending() + " waiting when the drain ended"
}
