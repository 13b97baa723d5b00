package runner

import (
	"sync"
	"sync/atomic"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// queue is one of the plan's queues, with what the run learns of it.
type queue struct {
	*scenarios.Queue
	place  *routing.Place
	index  int
	spec   queueSpec
	traced tracedNames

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
	// queueing is how long the message now at the head has been in the queue.
	queueing atomic.Int64

	mu      sync.Mutex
	depths  depthHistory
	gone    bool
	found   int64 // by the census
	reasons map[string]int64
	// The ages of the good messages for its consumers that were not processed: those that never fail, and the rest.
	starved, unfinished result.Recorder
}

func (q *queue) atLeastOnce() bool { return q.DeadLetter != nil && q.DeadLetter.AtLeastOnce }

func (q *queue) refuses() bool {
	return q.Bounded() && (q.Overflow == scenarios.RejectPublish || q.Overflow == scenarios.RejectPublishDLX)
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
