package runner

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"dlxbench/result"
	"dlxbench/scenarios"
)

const (
	// sinkRoom is how many bytes publishers at max may be ahead of the sink.
	sinkRoom = 8 << 20
)

// backlog follows the messages that are sent and not yet settled.
type backlog struct {
	bytes                     atomic.Int64
	smallestBody, largestBody int64
	overdue                   float64 // publishes that are due and not sent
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

func (o *observer) prepareBacklog() {
	b := &o.backlog
	for _, s := range o.sources {
		b.largestBody = max(b.largestBody, int64(slices.Max(s.Size)))
		b.smallestBody = min(cmp.Or(b.smallestBody, b.largestBody), int64(slices.Min(s.Size)))
	}
	o.linkNeighbours(o.survey.Hops)
	b.locates = slices.ContainsFunc(o.queueList, func(q *queue) bool { return !q.polled() })
	b.allowed.Store(o.plan.MaxBacklog)
	b.sinkAllowed.Store(o.roomForSink())
}

// move notes that a message was sent along a flow.
func (o *observer) move(id messageID, c *cell, f *flow) {
	if before := c.move(f.index); o.backlog.locates && !before.has(closed) {
		o.locate(id, before.flow(), -1)
		o.locate(id, f.index, 1)
	}
	if end := f.Route.DeadEnd; end != "" && end != result.NoDeadLetter { // those go to the sink
		o.settle(id, c, 0)
	}
}

// settle takes a message out of the backlog with these facts, and returns its entry as it was before.
func (o *observer) settle(id messageID, c *cell, facts entry) entry {
	before := c.mark(facts | closed)
	if !before.has(closed) {
		if o.backlog.bytes.Add(-int64(o.sizeOf(id))); o.backlog.locates {
			o.locate(id, before.flow(), -1)
		}
	}
	return before
}

func (o *observer) sizeOf(id messageID) int {
	sizes := o.sources[id.group()].Size
	if len(sizes) == 1 {
		return sizes[0]
	}
	return sizes[o.turnOf(id.number())%int64(len(sizes))]
}

// weighBacklog sets how much more publishers may send, and tells whether the broker holds more than max_backlog.
func (o *observer) weighBacklog() (exceeded bool) {
	b, limit := &o.backlog, o.plan.MaxBacklog
	var depth int64
	known := true
	for _, q := range o.queueList {
		last, stands := q.lastDepth()
		depth, known = depth+last, known && stands
	}
	open, inQueues, inFlight := b.bytes.Load(), depth*o.backlog.largestBody, o.unconfirmed(false)*o.backlog.smallestBody
	held := open - inFlight
	if known && !b.sinkBusy(o.now()) {
		held = min(held, inQueues) // the rest went where nobody sees it
	}
	held = max(held, depth*o.backlog.smallestBody) // an exchange may have copied dead letters
	b.allowed.Store(open - inFlight + limit - held)
	b.sinkAllowed.Store(inQueues + o.roomForSink())
	return held > limit || b.reachedLimit.Swap(false) && min(held, inQueues) > limit*3/4
}

func (o *observer) roomForSink() int64 {
	return min(max(sinkRoom, 4*o.backlog.largestBody), o.plan.MaxBacklog/2)
}

// workLeft is what is overdue, unconfirmed, or in a work or wait queue at the end of each sample in turn.
func (o *observer) workLeft(s *result.Sample) (messages float64, known bool) {
	if known = true; s.Offered != nil {
		o.backlog.overdue += *s.Offered - float64(s.Published)
	}
	if slices.ContainsFunc(o.sources, func(s *source) bool { return s.Poisson }) {
		o.backlog.overdue = 0 // the schedule strays from its mean, so the lag has to tell
		known = s.Published > 0 && o.meters.latestLag < tick || s.Offered != nil && *s.Offered == 0
	}
	messages = max(o.backlog.overdue, 0) + float64(o.unconfirmed(false))
	for _, q := range o.queueList {
		if depth, read := s.Depth[q.Name]; q.place.Role != scenarios.Dead && !o.mayBeGone(q) {
			known, messages = known && read, messages+float64(depth)
		}
	}
	return messages, known
}
