package lint

import (
	"fmt"

	"dlxbench/internal/advice"
	"dlxbench/internal/rabbit"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// retries reports what each consumer's steps do to a message that keeps failing.
func (g *graph) retries() (findings []Finding) {
	for _, s := range g.queueNodes {
		for _, c := range g.Consumers(s.queue.Name) {
			findings = append(findings, g.judgeRetries(c, s)...)
		}
	}
	return Distinct(findings)
}

func (g *graph) judgeRetries(c *scenarios.Consumer, s *queueNode) (findings []Finding) {
	current, old := g.PlayPoison(c, s.label.Label, rabbit.Current), g.PlayPoison(c, s.label.Label, rabbit.V3_13)
	poisoned := c.Fail.Poison > 0
	certainty := Certain
	if !poisoned {
		certainty = Possible
	}
	if n := len(current.Path); n > 0 && c.CanFail(g.Plan.Faults...) {
		switch last := current.Path[n-1]; {
		case last.Move == result.MoveDeliveryLimit && last.DeadEnd == result.NoDeadLetter:
			findings = append(findings, limitDrop(s.queue, Deliberate, certainty))
		case last.Move == result.MoveDrop || last.DeadEnd == result.NoDeadLetter:
			findings = append(findings, Finding{
				Code: FailuresDropped, Certainty: Deliberate, Queue: c.Queue, Path: current.Path,
				Message: fmt.Sprintf("Consumer %q discards what fails, as the scenario asks. To keep it, reject it into a dead-letter queue.", c.Name),
			})
		}
	}
	end, versions := current, ""
	switch {
	case current.Loops && !old.Loops:
		versions = "From RabbitMQ 4.0: "
	case !current.Loops && old.Loops:
		end, versions, certainty = old, "Before RabbitMQ 4.0: ", Possible
	}
	if !end.Loops || !end.Stuck && !poisoned {
		return findings
	}
	f := Finding{Code: result.UnboundedRetry, Certainty: certainty, Queue: c.Queue, Path: end.Path}
	switch {
	case end.Stuck:
		f.Message = fmt.Sprintf("Consumer %q never reaches its last step, since its counter %s never reads more than %d. %s",
			c.Name, c.OnFailure.Counter, end.Highest, advice.StuckCounter(string(c.OnFailure.Counter)))
	case end.GoesBack():
		f.Code = result.PoisonLoop
		f.Message = fmt.Sprintf("Consumer %q puts poison back in %q with no limit. Reject it into a dead-letter queue after a few attempts.", c.Name, c.Queue)
	default:
		f.Message = fmt.Sprintf("The last step of consumer %q leads back to %q, so poison is retried for ever. End with a step that parks it.", c.Name, c.Queue)
	}
	if f.Message = versions + f.Message; end.GoesBack() && (s.queue.TTL != nil || s.label.Expiring) {
		f.Certainty = Possible
		f.Message += " Only the message's expiry ends the loop."
	}
	return append(findings, f)
}
