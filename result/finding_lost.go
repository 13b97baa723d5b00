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
		finding := Finding{Message: fmt.Sprintf("%s, last seen at %s. %s", lost(loss.Count), describeMove(flow.Route), explainLoss(flow))}
		if flow.Move != MovePublish {
			finding.Queue = flow.From
		}
		findings = append(findings, finding)
	}
	if unplaced > 0 {
		findings = append(findings, Finding{Message: lost(unplaced) + ", with no record of their last move. " + lookAtBroker})
	}
	return findings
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

func explainLoss(flow Flow) string {
	switch {
	case flow.DeadEnd != "":
		return explainDeadEnd(flow.Route)
	case flow.Nacked > 0:
		return fmt.Sprintf("The broker nacked %s of those publishes: make room in the queues that they go to.", humanize.Comma(flow.Nacked))
	case flow.Onward != nil:
		return fmt.Sprintf("From there the route ends at %s. %s", describeMove(*flow.Onward), explainDeadEnd(*flow.Onward))
	default:
		return "The census found them in no queue. " + lookAtBroker
	}
}

func explainDeadEnd(route Route) string {
	switch route.DeadEnd {
	case NoDeadLetter:
		return fmt.Sprintf("Queue %q has no dead-letter exchange: give it a dead_letter.", route.From)
	case MissingExchange:
		return fmt.Sprintf("Exchange %q does not exist: declare it and bind a queue to it.", route.Exchange)
	case Unroutable:
		if route.Exchange == "" {
			return fmt.Sprintf("No queue is named %q: declare it or correct the name.", route.Key)
		}
		return fmt.Sprintf("No binding of exchange %q matches key %q: bind a queue or correct the key.", route.Exchange, route.Key)
	case ExpiryCycle:
		return "The broker drops a message that returns to a queue it expired from: put a reject in the cycle, or end it in a parking queue."
	default:
		return lookAtBroker
	}
}
