package observe

import (
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
)

func (o *Observer) locate(id ledger.ID, flowIndex int, change int64) {
	if flowIndex < 0 {
		return
	}
	f := o.flows.all()[flowIndex]
	for i, q := range f.targets {
		if f.Move != result.MovePublish || i == id.Copy() {
			q.bound.Add(change)
		}
	}
}

// ledgerDepth is the depth of a queue that cannot be polled: the open messages that were last sent
// to it, and those that the broker has moved in or out, as the polled queues around it show.
func (o *Observer) ledgerDepth(q *Queue) int64 {
	depth := q.bound.Load() - q.vanished.Load()
	for _, s := range o.Sources {
		if s.Flow.leadsTo(q.Name) {
			depth -= s.unconfirmed.Load()
		}
	}
	for _, other := range q.standing.Load().upstream {
		polled, _ := other.LastDepth()
		depth += max(other.bound.Load()-polled, 0)
	}
	for _, other := range q.standing.Load().downstream {
		polled, _ := other.LastDepth()
		depth -= max(polled-other.bound.Load(), 0)
	}
	ready := max(depth-q.Held.Load(), 0)
	if q.MaxLength != nil {
		ready = min(ready, *q.MaxLength)
	}
	if q.MaxBytes != nil {
		ready = min(ready, *q.MaxBytes/o.Backlog.smallestBody)
	}
	return ready
}

// Resubscribed takes the most that a queue which cannot be polled has now. What it lost while its consumers were away is no backlog.
func (o *Observer) Resubscribed(q *Queue, atMost int64) {
	q.vanished.Store(0)
	q.vanished.Store(max(o.ledgerDepth(q)-atMost, 0))
}

// mayBeGone is true once a queue that nothing keeps alive has had its time.
func (o *Observer) mayBeGone(q *Queue) bool {
	return q.Expires > 0 && o.Now() >= q.Expires && !q.Consumed() && !q.Place().Redeclared
}
