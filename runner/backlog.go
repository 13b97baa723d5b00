package runner

import (
	"slices"
	"sync/atomic"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
)

const (
	// sinkRoom is how many bytes publishers at max may be ahead of the sink.
	sinkRoom = 8 << 20
	// backlogWait is how often a publisher that waits for room looks again.
	backlogWait = time.Millisecond
)

// backlog follows the messages that are sent and not yet settled.
type backlog struct {
	bytes atomic.Int64
	// locates is true if some queue cannot be polled, so that its depth must come from the ledger.
	locates bool

	// Publishers at max wait while bytes is above allowed or, if the sink is at work, above sinkAllowed.
	allowed, sinkAllowed atomic.Int64
	sinkBusyUntil        atomic.Int64
	reachedLimit         atomic.Bool
}

func (b *backlog) sinkBusy(now time.Duration) bool {
	return now < time.Duration(b.sinkBusyUntil.Load())
}

// full is for a publisher at max, which could overrun any limit between two samples.
func (b *backlog) full(now time.Duration) bool {
	bytes := b.bytes.Load()
	if bytes > b.allowed.Load() {
		b.reachedLimit.Store(true)
		return true
	}
	return bytes > b.sinkAllowed.Load() && b.sinkBusy(now)
}

// move notes that a message was sent along a flow.
func (r *run) move(id messageID, c *cell, f *flow) {
	if before := c.move(f); r.backlog.locates && !before.has(closed) {
		r.locate(id, before.flow(), -1)
		r.locate(id, f.index, 1)
	}
	if end := f.Route.DeadEnd; end != "" && end != result.NoDeadLetter { // those go to the sink
		r.settle(id, c, 0)
	}
}

// settle takes a message out of the backlog with these facts, and returns its entry as it was before.
func (r *run) settle(id messageID, c *cell, facts entry) entry {
	before := c.mark(facts | closed)
	if !before.has(closed) {
		if r.backlog.bytes.Add(-int64(r.sizeOf(id))); r.backlog.locates {
			r.locate(id, before.flow(), -1)
		}
	}
	return before
}

func (r *run) sizeOf(id messageID) int {
	sizes := r.sources[id.group()].Size
	if len(sizes) == 1 {
		return sizes[0]
	}
	return sizes[id.number()/r.ledger.shards%int64(len(sizes))]
}

func (r *run) locate(id messageID, flowIndex int, change int64) {
	if flowIndex < 0 {
		return
	}
	f := r.flows.all()[flowIndex]
	for i, q := range f.targets {
		if f.Move != result.MovePublish || i == id.copyIndex() {
			q.bound.Add(change)
		}
	}
}

// ledgerDepth is the depth of a queue that cannot be polled: the open messages that were last sent
// to it, and those that the broker has moved in or out, as the polled queues around it show.
func (r *run) ledgerDepth(q *queue) int64 {
	depth := q.bound.Load() - q.vanished.Load()
	for _, s := range r.sources {
		if s.flow.leadsTo(q.Name) {
			depth -= s.unconfirmed.Load()
		}
	}
	for _, other := range q.upstream {
		depth += max(other.bound.Load()-other.lastDepth(), 0)
	}
	for _, other := range q.downstream {
		depth -= max(other.lastDepth()-other.bound.Load(), 0)
	}
	ready := max(depth-q.held.Load(), 0)
	if q.MaxLength != nil {
		ready = min(ready, *q.MaxLength)
	}
	if q.MaxBytes != nil {
		ready = min(ready, *q.MaxBytes/int64(r.smallestBody))
	}
	return ready
}

// linkNeighbours gives each queue that cannot be polled the polled ones with which the broker moves its messages.
func (r *run) linkNeighbours(hops []routing.Hop) {
	for _, hop := range hops {
		for _, name := range hop.To {
			from, to := r.queues[hop.From], r.queues[name]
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
func (r *run) mayBeGone(q *queue) bool {
	return q.Expires > 0 && r.now() >= q.Expires && len(r.topology.Consumers(q.Name)) == 0
}

// weighBacklog sets how much more publishers may send, and tells whether the broker holds more than max_backlog.
func (r *run) weighBacklog() (exceeded bool) {
	b, limit := &r.backlog, r.plan.MaxBacklog
	var depth int64
	known := true
	for _, q := range r.queueList {
		q.mu.Lock()
		depth, known = depth+q.depths.depth, known && q.depths.known
		q.mu.Unlock()
	}
	open, inQueues, inFlight := b.bytes.Load(), depth*int64(r.largestBody), r.unconfirmed(false)*int64(r.smallestBody)
	held := open - inFlight
	if known && !b.sinkBusy(r.now()) {
		held = min(held, inQueues) // the rest went where nobody sees it
	}
	held = max(held, depth*int64(r.smallestBody)) // an exchange may have copied dead letters
	b.allowed.Store(open - inFlight + limit - held)
	b.sinkAllowed.Store(inQueues + r.roomForSink())
	return held > limit || b.reachedLimit.Swap(false) && min(held, inQueues) > limit*3/4
}

func (r *run) roomForSink() int64 {
	return min(max(sinkRoom, 4*int64(r.largestBody)), r.plan.MaxBacklog/2)
}
