package runner

import (
	"slices"

	"dlxbench/internal/routing"
	"dlxbench/result"
)

func (o *observer) locate(id messageID, flowIndex int, change int64) {
	if flowIndex < 0 {
		return
	}
	f := o.flows.all()[flowIndex]
	for i, q := range f.targets {
		if f.Move != result.MovePublish || i == id.copyIndex() {
			q.bound.Add(change)
		}
	}
}

// ledgerDepth is the depth of a queue that cannot be polled: the open messages that were last sent
// to it, and those that the broker has moved in or out, as the polled queues around it show.
func (o *observer) ledgerDepth(q *queue) int64 {
	depth := q.bound.Load() - q.vanished.Load()
	for _, s := range o.sources {
		if s.flow.leadsTo(q.Name) {
			depth -= s.unconfirmed.Load()
		}
	}
	for _, other := range q.upstream {
		polled, _ := other.lastDepth()
		depth += max(other.bound.Load()-polled, 0)
	}
	for _, other := range q.downstream {
		polled, _ := other.lastDepth()
		depth -= max(polled-other.bound.Load(), 0)
	}
	ready := max(depth-q.held.Load(), 0)
	if q.MaxLength != nil {
		ready = min(ready, *q.MaxLength)
	}
	if q.MaxBytes != nil {
		ready = min(ready, *q.MaxBytes/o.backlog.smallestBody)
	}
	return ready
}

// resubscribed takes the most that a queue which cannot be polled has now. What it lost while its consumers were away is no backlog.
func (o *observer) resubscribed(q *queue, atMost int64) {
	q.vanished.Store(0)
	q.vanished.Store(max(o.ledgerDepth(q)-atMost, 0))
}

// linkNeighbours gives each queue that cannot be polled the polled ones with which the broker moves its messages.
func (o *observer) linkNeighbours(hops []routing.Hop) {
	for _, hop := range hops {
		for _, name := range hop.To {
			from, to := o.queues[hop.From], o.queues[name]
			switch {
			case !hop.Move.ByBroker() || from.polled() == to.polled():
			case from.polled() && !slices.Contains(to.upstream, from):
				to.upstream = append(to.upstream, from)
			case to.polled() && !slices.Contains(from.downstream, to):
				from.downstream = append(from.downstream, to)
			}
		}
	}
}

// mayBeGone is true once a queue that nothing keeps alive has had its time.
func (o *observer) mayBeGone(q *queue) bool {
	return q.Expires > 0 && o.now() >= q.Expires && !q.consumed
}
