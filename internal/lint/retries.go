package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/internal/rabbit"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// retries reports what each consumer's steps do to a message that keeps failing, but no cycle that is reported already.
func (g *graph) retries(v rabbit.Version, reported []Finding) (findings []Finding) {
	for _, s := range g.queueNodes {
		for _, c := range g.Consumers(s.queue.Name) {
			fate := g.poisonFate(c, s, v)
			findings = append(append(findings, g.poisonEnd(c, s, fate)...), poisonLoop(c, s, fate, v)...)
		}
	}
	inCycle := namedBy(reported, result.ExpiriesCycle)
	return Distinct(slices.DeleteFunc(findings, func(f Finding) bool {
		return f.Code == result.ExpiriesCycle && inCycle[f.Queue] && f.Path[len(f.Path)-1].Through != result.MoveRepublish
	}))
}

type poisonID struct {
	consumer *scenarios.Consumer
	node     *queueNode
	release  rabbit.Version
}

func (g *graph) poisonFate(c *scenarios.Consumer, s *queueNode, v rabbit.Version) routing.PoisonFate {
	if s.queue.Type != scenarios.Quorum {
		v = min(v, rabbit.V4_0) // later releases changed only how quorum queues retry
	}
	id := poisonID{c, s, v}
	fate, played := g.fates[id]
	if !played {
		fate = g.PlayPoison(c, s.label.Label, v)
		g.fates[id] = fate
	}
	return fate
}

// poisonEnd reports the steps that end by losing the message.
func (g *graph) poisonEnd(c *scenarios.Consumer, s *queueNode, fate routing.PoisonFate) []Finding {
	if len(fate.Path) == 0 || !g.CanFail(c) {
		return nil
	}
	certainty := Possible
	if c.Fail.Poison > 0 || c.Fail.Transient > 0 && int64(c.Fail.Times) >= fate.Failures {
		certainty = Certain
	}
	switch last := fate.Path[len(fate.Path)-1]; {
	case last.DeadEnd == result.ExpiryCycle:
		return []Finding{{
			Code: result.ExpiriesCycle, Certainty: certainty, Queue: c.Queue, Path: fate.Path,
			Message: fmt.Sprintf("A message that fails %d times in %q is taken for one in a cycle, so %s. %s", fate.Failures, c.Queue, cycleEnd(last), advice.DeadEnd(last)),
		}}
	case last.Move == result.MoveDeliveryLimit && last.DeadEnd == result.NoDeadLetter:
		return []Finding{limitDrop(s.queue, Deliberate, certainty)}
	case last.Move == result.MoveDrop || last.DeadEnd == result.NoDeadLetter:
		return []Finding{{
			Code: FailuresDropped, Certainty: Deliberate, Queue: c.Queue, Path: fate.Path,
			Message: fmt.Sprintf("Consumer %q discards what fails, as the scenario asks. To keep it, reject it into a dead-letter queue.", c.Name),
		}}
	}
	return nil
}

// poisonLoop reports the steps that never end.
func poisonLoop(c *scenarios.Consumer, s *queueNode, end routing.PoisonFate, v rabbit.Version) []Finding {
	poisoned, certainty := c.Fail.Poison > 0, Certain
	if !poisoned {
		certainty = Possible
	}
	if !end.Loops || !end.Stuck && !poisoned {
		return nil
	}
	f := Finding{Code: result.UnboundedRetry, Certainty: certainty, Queue: c.Queue, Path: end.Path}
	switch {
	case end.Stuck:
		f.Message = fmt.Sprintf("Consumer %q never reaches its last step, since its counter %s never reads more than %d. %s",
			c.Name, c.OnFailure.Counter, end.Highest, advice.StuckCounter(string(c.OnFailure.Counter)))
	case end.GoesBack():
		f.Code = result.PoisonLoop
		f.Message = fmt.Sprintf("Consumer %q puts poison back in %q with no limit. Reject it into a dead-letter queue after a few attempts.", c.Name, c.Queue)
		if _, limited := v.DeliveryLimit(s.queue.Type == scenarios.Quorum, s.queue.DeliveryLimit); limited {
			f.Message = fmt.Sprintf("Consumer %q puts poison back in %q for ever. %s", c.Name, c.Queue, advice.NackNeverCounts)
		}
	default:
		f.Message = fmt.Sprintf("The last step of consumer %q leads back to %q, so poison is retried for ever. End with a step that parks it.", c.Name, c.Queue)
	}
	if end.GoesBack() && (s.queue.TTL != nil || s.label.Expiring) {
		f.Certainty = Possible
		f.Message += " Only the message's expiry ends the loop."
	}
	return []Finding{f}
}
