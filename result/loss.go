package result

import "slices"

// lostAfter is the number of lost messages whose last known move passes the test.
func (r *Run) lostAfter(test func(*Flow) bool) (count int64) {
	for _, loss := range r.Losses {
		if loss.Flow >= 0 && loss.Flow < len(r.Flows) && test(&r.Flows[loss.Flow]) {
			count += loss.Count
		}
	}
	return count
}

// reach lists the queues that a flow leads to, and those that the broker can move its messages on to.
func (r *Run) reach(flow *Flow) []string {
	names := slices.Clone(flow.To)
	for i := 0; i < len(names); i++ {
		for _, next := range r.Flows {
			if next.From != names[i] || !next.Move.ByBroker() {
				continue
			}
			for _, name := range next.To {
				if !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// wentWith tells whether a flow's messages may have been in a queue when it expired.
func (r *Run) wentWith(flow *Flow, queue string) bool {
	return r.Queues[queue].expired() && slices.Contains(r.reach(flow), queue)
}

// turnedAway tells whether a full queue may have lost a flow's messages. It cannot lose what a
// client gave it unless it nacks, and a nacked first publish is refused, not lost.
func (r *Run) turnedAway(flow *Flow, queue string) bool {
	if slices.Contains(flow.To, queue) && (flow.Move == MovePublish || flow.Move == MoveRepublish && flow.Nacked == 0) {
		return false
	}
	return r.Queues[queue].refusesWhenFull() && r.wasFull(queue) && slices.Contains(r.reach(flow), queue)
}

// lostOnward tells whether only the dead end ahead of a flow explains its losses. Nobody saw
// them expire, so a queue that went or was full rules that out, and so does a fault if a
// consumer would have taken them in time.
func (r *Run) lostOnward(flow *Flow) bool {
	return flow.Onward != nil && flow.Onward.DeadEnd != NoDeadLetter && !slices.ContainsFunc(r.reach(flow), func(name string) bool {
		return r.wentWith(flow, name) || r.turnedAway(flow, name) || len(r.Faults) > 0 && r.consumed(name)
	})
}
