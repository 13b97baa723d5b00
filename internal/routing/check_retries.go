package routing

import (
	"fmt"
	"slices"
	"strings"

	"dlxbench/internal/advice"
	"dlxbench/internal/rabbit"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Bounds on playing a poison message through a consumer's steps.
const (
	maxAttempts   = 10_000
	stuckAttempts = 50 // with no new highest count; more than the default delivery limit
)

// poison is a message that always fails, with all that a counter can read from it.
type poison struct {
	label                            Label
	header, holds, attempts, returns int64
	deaths                           map[death]int64
}

type death struct {
	queue  string
	reason result.Move
}

func (p *poison) count(counter scenarios.Counter, queue *scenarios.Queue) int64 {
	var n int64
	switch counter {
	case scenarios.CountMemory:
		return p.attempts
	case scenarios.CountHeader:
		n = p.header
	case scenarios.CountXDeath:
		n = p.deaths[death{queue.Name, result.MoveReject}]
	case scenarios.CountXDeathSum:
		for _, times := range p.deaths {
			n += times
		}
	case scenarios.CountXDeathLength:
		n = int64(len(p.deaths))
	case scenarios.CountDeliveryCount:
		if queue.Type == scenarios.Quorum {
			n = p.returns
		}
	case scenarios.CountRedelivered:
		n = min(p.returns, 1)
	}
	return n + p.holds
}

// ending is how a poison message fares with a consumer.
type ending struct {
	loops   bool
	stuck   bool           // it loops short of the last step
	highest int64          // that the counter read
	path    []result.Route // its last round
}

// play follows one poison message. From RabbitMQ 4.0 (modern), a republish starts x-death
// afresh and a quorum queue has a delivery limit by default.
func (t *Topology) play(c *scenarios.Consumer, label Label, modern bool) (end ending) {
	queue, steps := t.queues[c.Queue], c.OnFailure.Steps
	limit := int64(-1)
	if queue.DeliveryLimit != nil {
		limit = *queue.DeliveryLimit
	} else if modern && queue.Type == scenarios.Quorum {
		limit = rabbit.DefaultDeliveryLimit
	}
	p := &poison{label: label, deaths: map[death]int64{}}
	ways := map[at[scenarios.Step]][]Hop{}
	for rose := int64(0); p.attempts < maxAttempts; p.attempts++ {
		count := p.count(c.OnFailure.Counter, queue)
		if count > end.highest {
			end.highest, rose = count, p.attempts
		}
		i := 0
		for ; i < len(steps)-1 && count >= int64(steps[i].Times); i++ {
			count -= int64(steps[i].Times)
		}
		step, last := steps[i], i == len(steps)-1
		id := at[scenarios.Step]{&steps[i], mark{Label: p.label}}
		if ways[id] == nil {
			ways[id] = t.roundTrip(c.Queue, t.Take(c.Queue, step, p.label))
		}
		way := ways[id]
		final := way[len(way)-1]
		requeues := step.Do == scenarios.Requeue || step.Do == scenarios.Crash
		stuck := p.attempts-rose > stuckAttempts
		switch {
		case !slices.Contains(final.To, c.Queue) || requeues && c.AutoAck:
			return ending{path: routesOf(way)}
		case requeues && limit >= 0 && (last || stuck || p.returns >= limit):
			return ending{path: routesOf([]Hop{way[0], t.DeadLetter(c.Queue, result.MoveDeliveryLimit, p.label)})}
		case last || stuck:
			return ending{loops: true, stuck: !last, highest: end.highest, path: routesOf(way)}
		}
		p.take(step, way, modern)
	}
	return ending{}
}

// PoisonEnd tells whether a group's steps keep poison that comes with this label for ever, or else the dead end that they lose it at.
func (t *Topology) PoisonEnd(c *scenarios.Consumer, label Label, brokerVersion string) (endless bool, lostAt *result.Route) {
	end := t.play(c, label, !strings.HasPrefix(brokerVersion, "3."))
	if len(end.path) == 0 {
		return false, nil
	}
	if last := &end.path[len(end.path)-1]; last.DeadEnd != "" && last.DeadEnd != result.NoDeadLetter {
		return false, last
	}
	// A message that only goes back keeps its deadline.
	goesBack := end.path[0].Move == result.MoveRequeue || end.path[0].Move == result.MoveCrash
	return end.loops && (!goesBack || t.queues[c.Queue].TTL == nil && !label.Expiring), nil
}

func (p *poison) take(step scenarios.Step, way []Hop, modern bool) {
	switch step.Do {
	case scenarios.Hold:
		p.holds++
		return
	case scenarios.Republish:
		p.header, p.returns = p.header+p.holds+1, 0
		if modern || step.DropHeaders {
			clear(p.deaths)
		}
	case scenarios.Reject:
		p.returns = 0
	default:
		p.returns++
	}
	p.holds, p.label = 0, way[len(way)-1].Label
	for _, hop := range way {
		if hop.Move == result.MoveReject || hop.Move == result.MoveExpired {
			p.deaths[death{hop.From, hop.Move}]++
		}
	}
}

// roundTrip is a hop and the expiries after it that bring a message back to a queue with no
// consumer in between; or the hop alone if none do.
func (t *Topology) roundTrip(queue string, first Hop) []Hop {
	seen := map[string]bool{}
	for ways := [][]Hop{{first}}; len(ways) > 0; ways = ways[1:] {
		way := ways[0]
		hop := way[len(way)-1]
		if slices.Contains(hop.To, queue) {
			return way
		}
		for _, name := range hop.To {
			if !seen[name] && len(t.consumers[name]) == 0 && (t.queues[name].TTL != nil || hop.Label.Expiring) {
				seen[name] = true
				ways = append(ways, append(slices.Clip(way), t.DeadLetter(name, result.MoveExpired, hop.Label)))
			}
		}
	}
	return []Hop{first}
}

func routesOf(hops []Hop) (path []result.Route) {
	for _, hop := range hops {
		path = append(path, hop.Route)
	}
	return path
}

// retries reports what each consumer's steps do to a message that keeps failing.
func (tr *trace) retries() (findings []Finding) {
	reported := map[[2]string]bool{}
	for _, s := range tr.stays {
		for _, c := range tr.consumers[s.queue.Name] {
			for _, f := range tr.judgeRetries(c, s) {
				if id := [2]string{f.Code, c.Queue}; !reported[id] {
					reported[id], findings = true, append(findings, f)
				}
			}
		}
	}
	return findings
}

func (tr *trace) judgeRetries(c *scenarios.Consumer, s *stay) (findings []Finding) {
	modern, old := tr.play(c, s.mark.Label, true), tr.play(c, s.mark.Label, false)
	poisoned := c.Fail.Poison > 0
	certainty := Certain
	if !poisoned {
		certainty = Possible
	}
	if n := len(modern.path); n > 0 && tr.canFail(c) {
		switch last := modern.path[n-1]; {
		case last.Move == result.MoveDeliveryLimit && last.DeadEnd == result.NoDeadLetter:
			if limited(s.queue) {
				findings = append(findings, limitDrop(s.queue, Deliberate))
			} else {
				findings = append(findings, limitDrop(s.queue, certainty))
			}
		case last.Move == result.MoveDrop || last.DeadEnd == result.NoDeadLetter:
			findings = append(findings, Finding{
				Code: FailuresDropped, Certainty: Deliberate, Queue: c.Queue, Path: modern.path,
				Message: fmt.Sprintf("Consumer %q discards what fails, as the scenario asks. To keep it, reject it into a dead-letter queue.", c.Name),
			})
		}
	}
	end, versions := modern, ""
	switch {
	case modern.loops && !old.loops:
		versions = "From RabbitMQ 4.0: "
	case !modern.loops && old.loops:
		end, versions, certainty = old, "Before RabbitMQ 4.0: ", Possible
	}
	if !end.loops || !end.stuck && !poisoned {
		return findings
	}
	f := Finding{Code: result.UnboundedRetry, Certainty: certainty, Queue: c.Queue, Path: end.path}
	move := end.path[0].Move
	requeues := move == result.MoveRequeue || move == result.MoveCrash
	switch {
	case end.stuck:
		f.Message = fmt.Sprintf("Consumer %q never reaches its last step, since its counter %s never reads more than %d. %s",
			c.Name, c.OnFailure.Counter, end.highest, advice.StuckCounter(string(c.OnFailure.Counter)))
	case requeues:
		f.Code = result.PoisonLoop
		f.Message = fmt.Sprintf("Consumer %q puts poison back in %q with no limit. Reject it into a dead-letter queue after a few attempts.", c.Name, c.Queue)
	default:
		f.Message = fmt.Sprintf("The last step of consumer %q leads back to %q, so poison is retried for ever. End with a step that parks it.", c.Name, c.Queue)
	}
	if f.Message = versions + f.Message; requeues && (s.queue.TTL != nil || s.mark.Expiring) {
		f.Certainty = Possible
		f.Message += " Only the message's expiry ends the loop."
	}
	return append(findings, f)
}
