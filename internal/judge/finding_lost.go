package judge

import (
	"cmp"
	"fmt"
	"slices"

	"dlxbench/internal/rabbit"
	"dlxbench/result"
)

// findMessagesLost gives one finding for each place of loss, the largest first.
func findMessagesLost(run evidence) []finding {
	losses := run.placedLosses()
	slices.SortStableFunc(losses, func(a, b result.Loss) int { return cmp.Compare(b.Count, a.Count) })
	lost := func(count int64) string {
		return fmt.Sprintf("Lost %s of %s messages", comma(count), comma(run.Messages.Published))
	}

	var findings []finding
	unplaced := run.Messages.Lost
	for _, loss := range losses {
		if loss.Count <= 0 {
			continue
		}
		unplaced -= loss.Count
		flow := run.Flows[loss.Flow]
		f := finding{Message: fmt.Sprintf("%s, last seen at %s. %s", lost(loss.Count), describeMove(flow.Route), explainLoss(run, flow))}
		if flow.Move != result.MovePublish {
			f.Queue = flow.From
		}
		findings = append(findings, f)
	}
	if unplaced > 0 {
		findings = append(findings, finding{Message: lost(unplaced) + ", with no record of their last move. " + lookAtBroker})
	}
	if checked := run.checked; run.Good != nil && run.Poison.Ledger != nil && (checked["good.lost"] || checked["poison.lost"]) &&
		run.Messages.Lost == run.Good.Lost+run.Poison.Lost {
		return findings // the checks on those two cover all of it
	}
	return deciding(result.Fail, findings, "messages.lost")
}

const (
	lookAtBroker = "Look at the broker's log and policies, and at the limits of the queues on their way."
	unexplained  = "The census found them in no queue. " + lookAtBroker
)

func describeMove(route result.Route) string {
	switch route.Move {
	case result.MovePublish:
		return fmt.Sprintf("their publish by %q", route.From)
	case result.MoveExpired:
		return fmt.Sprintf("their expiry from %q", route.From)
	case result.MoveMaxLen:
		return fmt.Sprintf("the length limit of %q", route.From)
	case result.MoveDeliveryLimit:
		return fmt.Sprintf("the delivery limit of %q", route.From)
	default:
		return fmt.Sprintf("their %s from %q", route.Move, route.From)
	}
}

// explainLoss leaves the fix to the finding that names the cause, where there is one.
func explainLoss(run evidence, flow result.Flow) string {
	switch {
	case flow.Move == result.MoveAck:
		return "A service acked them with no proof that it had processed them, and did not send them on. Ack only after the work, or after the republish is confirmed."
	case flow.DeadEnd == result.NoDeadLetter && flow.Move == result.MoveDeliveryLimit:
		return fmt.Sprintf("The scenario sets no such limit, but since RabbitMQ 4.0 a quorum queue drops a message after %d redeliveries: give the queue a dead_letter.", rabbit.DefaultDeliveryLimit)
	case flow.DeadEnd == result.NoDeadLetter:
		return fmt.Sprintf("Queue %q has no dead-letter exchange: give it a dead_letter.", flow.From)
	case flow.DeadEnd != "":
		return fmt.Sprintf("The route ends there; see %s.", flow.DeadEnd)
	case run.cycleAhead(&flow) != nil:
		return fmt.Sprintf("From there the broker drops them at %s; see %s.", describeMove(*run.cycleAhead(&flow)), result.ExpiriesCycle)
	case run.lostOnward(&flow):
		return fmt.Sprintf("From there the route ends at %s; see %s.", describeMove(*flow.Onward), flow.Onward.DeadEnd)
	}
	for _, name := range run.reach(&flow) {
		if run.wentWith(&flow, name) {
			return fmt.Sprintf("Queue %q went with them in it; see %s.", name, result.QueueExpired)
		} else if run.turnedAway(&flow, name) {
			return fmt.Sprintf("Queue %q was full; see %s.", name, result.OverflowRefused)
		}
	}
	if len(run.Faults) > 0 {
		return "A fault caught them unprotected: ack only after the work or the republish is confirmed, publish persistently, and dead-letter at least once."
	}
	return unexplained
}

func sayMessagesLost(r evidence, _ string) string {
	return fmt.Sprintf("lost %s of %s messages", comma(r.Messages.Lost), comma(r.Messages.Published))
}
