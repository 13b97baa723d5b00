package judge

import (
	"cmp"
	"slices"
	"strings"

	"dlxbench/internal/figure"
	"dlxbench/internal/rabbit"
	"dlxbench/result"
)

// evidence is a run, with the questions that several findings ask of it.
type evidence struct {
	*result.Run
	checked map[string]bool // the paths that the scenario's own checks name
}

func evidenceOf(run *result.Run) evidence {
	r := evidence{run, map[string]bool{}}
	for _, check := range run.Checks {
		if c, err := figure.ParseCondition(check.Check); err == nil && !check.Implied {
			r.checked[c.Path.String()] = true
		}
	}
	return r
}

func (r evidence) consumed(queue string) bool { return len(r.consumersOf(queue)) > 0 }

func (r evidence) publishes(group string) bool {
	return len(r.flowsFrom(group, result.MovePublish)) > 0
}

func (r evidence) version() rabbit.Version {
	version, _ := rabbit.ParseVersion(r.Broker.Version)
	return version
}

// deliveryLimit is how often a queue takes a message back; false if there is no limit.
func (r evidence) deliveryLimit(name string) (int64, bool) {
	q := cmp.Or(r.Queues[name], &result.Queue{})
	return r.version().DeliveryLimit(q.Type == "quorum", q.DeliveryLimit)
}

// moved counts the messages that left a queue by any of the moves.
func (r evidence) moved(from string, moves ...result.Move) int64 {
	return sum(r.flowsFrom(from, moves...), func(f result.Flow) int64 { return f.Count })
}

// expired is also true of one that went and was declared again.
func (r evidence) expired(q *result.Queue) bool {
	return q != nil && q.Expires != nil && (q.Gone || q.Redeclared && r.unrenewed(q) > *q.Expires)
}

func refusesWhenFull(q *result.Queue) bool {
	return q != nil && strings.HasPrefix(q.Overflow, "reject-publish") && (q.MaxLength != nil || q.MaxBytes != nil)
}

// wasFull allows for depths being samples, and sizes a mean.
func (r evidence) wasFull(name string) bool {
	q := r.Queues[name]
	return q.MaxDepth != nil && float64(*q.MaxDepth) >= 0.9*r.FullAt(q)
}

func sum[T any, N int64 | float64](items []T, of func(T) N) (total N) {
	for _, item := range items {
		total += of(item)
	}
	return total
}

// placedLosses are those whose last move is known.
func (r evidence) placedLosses() []result.Loss {
	return where(r.Losses, func(loss result.Loss) bool { return loss.Flow >= 0 && loss.Flow < len(r.Flows) })
}

// lostIn is the number of lost messages that a queue's fate explains.
func (r evidence) lostIn(queue string, explains func(*result.Flow, string) bool) int64 {
	explained := where(r.placedLosses(), func(loss result.Loss) bool { return explains(&r.Flows[loss.Flow], queue) })
	return sum(explained, func(loss result.Loss) int64 { return loss.Count })
}

// reachable lists some queues, and those that messages can get to from them by the moves that pass the test.
func (r evidence) reachable(from []string, by func(result.Move) bool) []string {
	names := slices.Clone(from)
	for i := 0; i < len(names); i++ {
		for _, next := range r.Flows {
			if next.From == names[i] && by(next.Move) {
				names = append(names, where(next.To, func(name string) bool { return !slices.Contains(names, name) })...)
			}
		}
	}
	return names
}

// reach lists the queues that a flow leads to, and those that the broker can move its messages on to.
func (r evidence) reach(flow *result.Flow) []string {
	return r.reachable(flow.To, result.Move.ByBroker)
}

// wentWith tells whether a flow's messages may have been in a queue when it expired.
func (r evidence) wentWith(flow *result.Flow, queue string) bool {
	return r.expired(r.Queues[queue]) && slices.Contains(r.reach(flow), queue)
}

// turnedAway tells whether a full queue may have lost a flow's messages. It cannot lose what a
// client gave it unless it nacks, and a nacked first publish is refused, not lost.
func (r evidence) turnedAway(flow *result.Flow, queue string) bool {
	if slices.Contains(flow.To, queue) && (flow.Move == result.MovePublish || flow.Move == result.MoveRepublish && flow.Nacked == 0) {
		return false
	}
	return refusesWhenFull(r.Queues[queue]) && r.wasFull(queue) && slices.Contains(r.reach(flow), queue)
}

// lostOnward tells whether only the dead end ahead of a flow explains its losses. Nobody saw
// them expire, so a queue that went or was full rules that out, and so does a fault if a
// consumer would have taken them in time.
func (r evidence) lostOnward(flow *result.Flow) bool {
	return flow.Onward != nil && flow.Onward.DeadEnd != result.NoDeadLetter && !slices.ContainsFunc(r.reach(flow), func(name string) bool {
		return r.wentWith(flow, name) || r.turnedAway(flow, name) || len(r.Faults) > 0 && r.consumed(name)
	})
}

func where[T any](items []T, test func(T) bool) (passed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

func (r evidence) consumersOf(queue string) []result.Consumer {
	return where(r.Consumers, func(c result.Consumer) bool { return c.Queue == queue })
}

func (r evidence) flowsInto(queue string) []result.Flow {
	return where(r.Flows, func(f result.Flow) bool { return slices.Contains(f.To, queue) })
}

func (r evidence) flowsFrom(from string, moves ...result.Move) []result.Flow {
	return where(r.Flows, func(f result.Flow) bool { return f.From == from && slices.Contains(moves, f.Move) })
}
