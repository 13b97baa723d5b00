package result

import "fmt"

// findMessagesLost gives one finding for each place of loss. It says why only where no other code does.
func findMessagesLost(run *Run) []Finding {
	var found ranking
	published, unplaced := comma(run.Messages.Published), run.Messages.Lost
	for _, loss := range traceLosses(run) {
		unplaced -= loss.count
		found.add(leftQueue(loss.flow.Route), float64(loss.count), "Lost %s of %s messages, last seen at %s. %s",
			comma(loss.count), published, describeMove(loss.flow.Route), explainLoss(run, loss))
	}
	if unplaced > 0 {
		found.add("", float64(unplaced), "Lost %s of %s messages, with no record of their last move. %s", comma(unplaced), published, lookAtBroker)
	}
	return found.worstFirst()
}

const lookAtBroker = "Look at the broker's log and policies, and at the limits of the queues on their way."

func explainLoss(run *Run, loss tracedLoss) string {
	const seeCause = "See %s for the cause and the fix."
	switch {
	case loss.gone != "" && run.Queues[loss.gone].Expires != nil:
		return fmt.Sprintf("Queue %q expired, with or before them. "+seeCause, loss.gone, QueueExpired)
	case loss.gone != "":
		return fmt.Sprintf("Queue %q was deleted, with or before them. Make it durable, and neither exclusive nor auto_delete.", loss.gone)
	case loss.full != "":
		return fmt.Sprintf(seeCause, OverflowRefused)
	case loss.deadEnd != nil && loss.deadEnd.DeadEnd == NoDeadLetter:
		return explainNoDeadLetter(run, *loss.deadEnd)
	case loss.deadEnd != nil:
		return fmt.Sprintf(seeCause, loss.deadEnd.DeadEnd)
	case loss.flow.Nacked > 0:
		return fmt.Sprintf("The broker nacked %s of those publishes. Ack the original only after the confirm.", comma(loss.flow.Nacked))
	default:
		return "The census found them in no queue. " + lookAtBroker
	}
}

func explainNoDeadLetter(run *Run, route Route) string {
	if q := run.Queues[route.From]; route.Move == MoveDeliveryLimit && q != nil && q.DeliveryLimit == nil {
		return "The scenario sets no such limit, so it is the broker's (20 by default on quorum queues since RabbitMQ 4.0), " +
			"and with no dead-letter exchange the broker drops what passes it. Give the queue a dead_letter."
	}
	return fmt.Sprintf("Queue %q has no dead-letter exchange: give it a dead_letter.", route.From)
}
