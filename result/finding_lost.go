package result

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// findMessagesLost gives one finding for each place of loss, the largest first.
func findMessagesLost(run *Run) []Finding {
	losses := slices.Clone(run.Losses)
	slices.SortStableFunc(losses, func(a, b Loss) int { return cmp.Compare(b.Count, a.Count) })
	lost := func(count int64) string {
		return fmt.Sprintf("Lost %s of %s messages", humanize.Comma(count), humanize.Comma(run.Messages.Published))
	}

	var findings []Finding
	unplaced := run.Messages.Lost
	for _, loss := range losses {
		if loss.Count <= 0 || loss.Flow < 0 || loss.Flow >= len(run.Flows) {
			continue
		}
		unplaced -= loss.Count
		flow := run.Flows[loss.Flow]
		finding := Finding{Message: fmt.Sprintf("%s, last seen at %s. %s", lost(loss.Count), describeMove(flow.Route), explainLoss(run, flow))}
		if flow.Move != MovePublish {
			finding.Queue = flow.From
		}
		findings = append(findings, finding)
	}
	if unplaced > 0 {
		findings = append(findings, Finding{Message: lost(unplaced) + ", with no record of their last move. " + lookAtBroker})
	}
	if checked := run.checkedPaths(); run.Good != nil && run.Poison.Ledger != nil && (checked["good.lost"] || checked["poison.lost"]) &&
		run.Messages.Lost == run.Good.Lost+run.Poison.Lost {
		return findings // the checks on those two cover all of it
	}
	return deciding(Fail, findings, "messages.lost")
}

const lookAtBroker = "Look at the broker's log and policies, and at the limits of the queues on their way."

func describeMove(route Route) string {
	switch route.Move {
	case MovePublish:
		return fmt.Sprintf("their publish by %q", route.From)
	case MoveExpired:
		return fmt.Sprintf("their expiry from %q", route.From)
	case MoveMaxLen:
		return fmt.Sprintf("the length limit of %q", route.From)
	case MoveDeliveryLimit:
		return fmt.Sprintf("the delivery limit of %q", route.From)
	default:
		return fmt.Sprintf("their %s from %q", route.Move, route.From)
	}
}

// explainLoss leaves the fix to the finding that names the cause, where there is one.
func explainLoss(run *Run, flow Flow) string {
	switch {
	case flow.DeadEnd == NoDeadLetter && flow.Move == MoveDeliveryLimit:
		return fmt.Sprintf("The scenario sets no such limit, but since RabbitMQ 4.0 a quorum queue drops a message after %d redeliveries: give the queue a dead_letter.", DefaultDeliveryLimit)
	case flow.DeadEnd == NoDeadLetter:
		return fmt.Sprintf("Queue %q has no dead-letter exchange: give it a dead_letter.", flow.From)
	case flow.DeadEnd != "":
		return fmt.Sprintf("The route ends there; see %s.", flow.DeadEnd)
	case run.lostOnward(&flow):
		return fmt.Sprintf("From there the route ends at %s; see %s.", describeMove(*flow.Onward), flow.Onward.DeadEnd)
	}
	for _, name := range run.reach(&flow) {
		if run.wentWith(&flow, name) {
			return fmt.Sprintf("Queue %q went with them in it; see %s.", name, QueueExpired)
		} else if run.turnedAway(&flow, name) {
			return fmt.Sprintf("Queue %q was full; see %s.", name, OverflowRefused)
		}
	}
	if len(run.Faults) > 0 {
		return "A fault caught them unprotected: ack only after the work or the republish is confirmed, publish persistently, and dead-letter at least once."
	}
	return "The census found them in no queue. " + lookAtBroker
}
