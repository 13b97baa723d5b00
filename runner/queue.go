package runner

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// queue is one of the plan's queues, with what the run learns of it.
type queue struct {
	*scenarios.Queue
	place    *routing.Place
	index    int
	consumed bool
	traced   tracedNames

	servedIn             *queue   // where a message that is left here meets a consumer; nil if it never does
	poisonShare          float64  // of a consumed queue
	upstream, downstream []*queue // of a queue that is not polled: the polled ones that dead-letter into it, and that it does into

	poisonLostAt atomic.Pointer[result.Route] // where its consumers' steps end, if that is a dead end
	bound        atomic.Int64                 // open messages that were last sent here; kept only if some queue is not polled
	vanished     atomic.Int64                 // the part of bound that the queue turned out not to have
	held         atomic.Int64                 // delivered to our consumers and not yet settled
	busy         atomic.Int64                 // where poison loops for ever: the jobs at hand that are not part of the loop
	subscribers  atomic.Int64                 // our consumers and collectors that are connected
	arrived      atomic.Int64                 // first deliveries to our consumers
	lastDue      atomic.Int64                 // the latest expiry due here; kept only if the queue is not polled
	gone         atomic.Bool
	// queueing is how long the message now at the head has been in the queue.
	queueing atomic.Int64

	mu      sync.Mutex
	depths  depthHistory
	found   int64 // by the census
	reasons map[string]int64
	// The ages of the good messages for its consumers that were not processed: those that never fail, and the rest.
	starved, unfinished result.Recorder
}

func (q *queue) atLeastOnce() bool { return q.DeadLetter != nil && q.DeadLetter.AtLeastOnce }

func (q *queue) refuses() bool {
	return q.Bounded() && (q.Overflow == scenarios.RejectPublish || q.Overflow == scenarios.RejectPublishDLX)
}

// tapped tells whether a queue's dead letters are copied to the sink, because no consumer would see them expire.
func (q *queue) tapped() bool {
	if q.DeadLetter == nil || !q.place.Expires || q.place.Returns {
		return false
	}
	// An at-least-once queue holds what it cannot route, and a tap would give it a route.
	return !q.DeadLetter.AtLeastOnce || !q.place.Strands
}

// polled is false where a passive declare would reset x-expires, or be refused.
func (q *queue) polled() bool { return q.Expires == 0 && !q.Exclusive }

// asksFor tells whether the scenario set the limit behind a death in this queue.
func (q *queue) asksFor(reason string) bool {
	switch result.Move(reason) {
	case result.MoveExpired:
		return q.place.Expires
	case result.MoveMaxLen:
		return q.Bounded()
	case result.MoveDeliveryLimit:
		return q.DeliveryLimit != nil
	default:
		return true
	}
}

func raise(highest *atomic.Int64, value int64) {
	for old := highest.Load(); value > old && !highest.CompareAndSwap(old, value); {
		old = highest.Load()
	}
}

func (o *observer) addQueues() {
	for i := range o.plan.Queues {
		spec := &o.plan.Queues[i]
		q := &queue{Queue: spec, place: o.survey.Queues[spec.Name], index: i, reasons: map[string]int64{}}
		q.traced = q.tracedNames()
		// What one of its groups would get through is no poison.
		if groups := o.topology.Consumers(q.Name); len(groups) > 0 {
			q.consumed, q.poisonShare = true, slices.MinFunc(groups, func(a, b *scenarios.Consumer) int { return cmp.Compare(a.Fail.Poison, b.Fail.Poison) }).Fail.Poison
		}
		o.queueList, o.queues[q.Name] = append(o.queueList, q), q
	}
	for _, q := range o.queueList {
		if c := q.place.Consumer; c != nil {
			q.servedIn = o.queues[c.Queue]
		}
	}
}

// noteDepth takes the number of a queue's ready messages.
func (o *observer) noteDepth(q *queue, ready int64, at time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.depths.known, q.depths.readAt = true, o.now()
	q.depths.add(ready, q.held.Load())
	full := q.MaxLength != nil && ready >= *q.MaxLength || q.MaxBytes != nil && (ready+1)*o.backlog.largestBody > *q.MaxBytes
	q.depths.trend.add(at.Seconds(), float64(q.depths.depth), at >= q.place.Chain && !o.window.publishingOver.Load(), full)
	if q.consumed {
		q.queueing.Store(int64(q.depths.headAge(at, q.arrived.Load())))
	}
}

// forgetDepth is for a queue that did not answer.
func (q *queue) forgetDepth() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.depths.known = false
}

// keepDepth makes the last depth the final one.
func (q *queue) keepDepth() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.depths.final = q.depths.known
}

// lastDepth is the last that was read, and whether it still stands.
func (q *queue) lastDepth() (depth int64, known bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.depths.depth, q.depths.known
}

// readyOrUnknown is false for a queue that cannot be polled.
func (q *queue) readyOrUnknown() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.polled() && (!q.depths.known || q.depths.ready > 0)
}
