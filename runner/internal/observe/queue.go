package observe

import (
	"sync"
	"sync/atomic"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/meter"
	"dlxbench/scenarios"
)

// Queue is one of the plan's queues, with what the run learns of it.
type Queue struct {
	*scenarios.Queue
	Index      int
	untappable bool // a service must be able to declare it as it is
	traced     tracedNames
	standing   atomic.Pointer[standing]

	output, parks atomic.Bool                  // a service has sent it what it made of a message; a failed message can come here
	poisonLostAt  atomic.Pointer[result.Route] // where its consumers' steps end, if that is a dead end
	bound         atomic.Int64                 // open messages that were last sent here; kept only if some queue is not polled
	vanished      atomic.Int64                 // the part of bound that the queue turned out not to have
	Held          atomic.Int64                 // delivered to our consumers and not yet settled
	Subscribers   atomic.Int64                 // our consumers and collectors that are connected
	Arrived       atomic.Int64                 // first deliveries to our consumers
	LastDue       atomic.Int64                 // the latest expiry due here; kept only where a poll cannot show it
	Gone          atomic.Bool
	rekeyed       atomic.Bool             // a dead letter of its own went astray, with another key
	Delayed       atomic.Int64            // put back, and waiting for a delayed retry
	Purged        atomic.Int64            // the delayed messages that the census counted
	madeAfter     atomic.Pointer[[]int64] // so many publishes of each source, if a service has had to make it anew
	// queueing is how long the message now at the head has been in the queue.
	queueing atomic.Int64

	mu      sync.Mutex
	depths  meter.DepthHistory
	found   int64 // by the census
	reasons map[string]int64
	// The ages of the good messages for its consumers that were not processed: those that never fail, and the rest.
	starved, unfinished result.Recorder
}

func (q *Queue) atLeastOnce() bool { return q.DeadLetter != nil && q.DeadLetter.AtLeastOnce }

// keepsKey tells whether its dead letters should keep their routing key, which leaves a policy free to set one.
func (q *Queue) keepsKey() bool { return q.DeadLetter != nil && q.DeadLetter.Key == nil }

func (q *Queue) refuses() bool {
	return q.Bounded() && (q.Overflow == scenarios.RejectPublish || q.Overflow == scenarios.RejectPublishDLX)
}

// Tapped tells whether a queue's dead letters are copied to the sink, because no consumer would see them expire.
func (q *Queue) Tapped() bool {
	if q.untappable || q.DeadLetter == nil || !q.Place().Expires || q.Place().Returns {
		return false
	}
	// An at-least-once queue holds what it cannot route, and a tap would give it a route.
	return !q.DeadLetter.AtLeastOnce || !q.Place().Strands
}

// Polled is false where a passive declare would reset x-expires, or be refused.
func (q *Queue) Polled() bool { return q.Expires == 0 && !q.Exclusive }

// asksFor tells whether the scenario set the limit behind a death in this queue.
func (q *Queue) asksFor(reason string) bool {
	switch result.Move(reason) {
	case result.MoveExpired:
		return q.Place().Expires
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

// NoteDepth takes the number of a queue's ready messages.
func (o *Observer) NoteDepth(q *Queue, ready int64, at time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.depths.Known, q.depths.ReadAt = true, o.Now()
	q.depths.Add(ready, q.Held.Load())
	full := q.MaxLength != nil && ready >= *q.MaxLength || q.MaxBytes != nil && (ready+1)*o.Backlog.LargestBody > *q.MaxBytes
	if q.Type == scenarios.Quorum && q.refuses() && q.Place().Role == scenarios.Dead {
		full = false // it does not refuse dead letters
	}
	q.depths.Trend.Add(at.Seconds(), float64(q.depths.Depth), at >= q.Place().Chain && !o.Window.publishingOver.Load(), full)
	if q.Consumed() {
		q.queueing.Store(int64(q.depths.HeadAge(at, q.Arrived.Load())))
	}
}

// ForgetDepth is for a queue that did not answer.
func (q *Queue) ForgetDepth() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.depths.Known = false
}

// KeepDepth makes the last depth the final one.
func (q *Queue) KeepDepth() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.depths.Final = q.depths.Known
}

// LastDepth is the last that was read, and whether it still stands.
func (q *Queue) LastDepth() (depth int64, known bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.depths.Depth, q.depths.Known
}

// ReadyOrUnknown is false for a queue that cannot be polled.
func (q *Queue) ReadyOrUnknown() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.Polled() && (!q.depths.Known || q.depths.Ready > 0)
}
