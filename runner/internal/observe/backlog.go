package observe

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/scenarios"
)

const (
	// sinkRoom is how many bytes publishers at max may be ahead of the sink.
	sinkRoom = 8 << 20
	// mostLanding is how many dead letters they may be ahead of the queues that park them.
	mostLanding = 20_000
)

// backlog follows the messages that are sent and not yet settled.
type backlog struct {
	bytes                     atomic.Int64
	smallestBody, LargestBody int64
	overdue                   float64 // publishes that are due and not sent
	// locates is true if some queue cannot be polled, so that its depth must come from the ledger.
	locates bool

	// Publishers at max wait while bytes is above allowed or, if the sink is at work, above sinkAllowed.
	allowed, sinkAllowed atomic.Int64
	sinkBusyUntil        atomic.Int64
	reachedLimit         atomic.Bool
	// They also wait while dead letters pile up inside the broker, on their way to their queues.
	landing atomic.Bool
	landed  int64
}

func (b *backlog) SinkBusy(now time.Duration) bool {
	return now < time.Duration(b.sinkBusyUntil.Load())
}

// Full is for a publisher at max, which could overrun any limit between two samples.
func (b *backlog) Full(now time.Duration) bool {
	bytes := b.bytes.Load()
	if bytes > b.allowed.Load() {
		b.reachedLimit.Store(true)
		return true
	}
	return bytes > b.sinkAllowed.Load() && b.SinkBusy(now) || b.landing.Load()
}

func (o *Observer) prepareBacklog() {
	b := &o.Backlog
	for _, s := range o.Sources {
		b.LargestBody = max(b.LargestBody, int64(slices.Max(s.Size)))
		b.smallestBody = min(cmp.Or(b.smallestBody, b.LargestBody), int64(slices.Min(s.Size)))
	}
	b.locates = len(o.Plan.Services) > 0 || slices.ContainsFunc(o.Queues(), func(q *Queue) bool { return !q.Polled() })
	b.allowed.Store(o.Plan.MaxBacklog)
	b.sinkAllowed.Store(o.roomForSink())
}

// move notes that a message was sent along a flow.
func (o *Observer) move(id ledger.ID, c ledger.Cell, f *flow) {
	if before := c.Move(f.index); o.Backlog.locates && !before.Has(ledger.Closed) {
		o.locate(id, before.Flow(), -1)
		o.locate(id, f.index, 1)
	}
	if end := f.Route.DeadEnd; end != "" && end != result.NoDeadLetter { // those go to the sink
		o.settle(id, c, 0)
	}
}

// settle takes a message out of the backlog with these facts, and returns its entry as it was before.
func (o *Observer) settle(id ledger.ID, c ledger.Cell, facts ledger.Entry) ledger.Entry {
	before := c.Mark(facts | ledger.Closed)
	if !before.Has(ledger.Closed) {
		if o.Backlog.bytes.Add(-int64(o.sizeOf(id))); o.Backlog.locates {
			o.locate(id, before.Flow(), -1)
		}
	}
	return before
}

func (o *Observer) sizeOf(id ledger.ID) int {
	sizes := o.Sources[id.Group()].Size
	if len(sizes) == 1 {
		return sizes[0]
	}
	return sizes[o.TurnOf(id.Number())%int64(len(sizes))]
}

// WeighBacklog sets how much more publishers may send, and tells whether the broker holds more than max_backlog.
func (o *Observer) WeighBacklog() (exceeded bool) {
	b, limit := &o.Backlog, o.Plan.MaxBacklog
	o.weighDeadLetters()
	var depth int64
	known := true
	for _, q := range o.Queues() {
		last, stands := q.LastDepth()
		depth, known = depth+last+q.Delayed.Load(), known && stands
	}
	open, inQueues, inFlight := b.bytes.Load(), depth*o.Backlog.LargestBody, o.Unconfirmed(false)*o.Backlog.smallestBody
	held := open - inFlight
	if known && !b.SinkBusy(o.Now()) {
		held = min(held, inQueues) // the rest went where nobody sees it
	}
	held = max(held, depth*o.Backlog.smallestBody) // an exchange may have copied dead letters
	b.allowed.Store(open - inFlight + limit - held)
	b.sinkAllowed.Store(inQueues + o.roomForSink())
	return held > limit || b.reachedLimit.Swap(false) && min(held, inQueues) > limit*3/4
}

// weighDeadLetters stands in for the flow control that dead-lettering lacks. Without it they would pile up
// in the broker's memory, where no depth shows them, and their queue would be too busy to answer.
func (o *Observer) weighDeadLetters() {
	sentTo := map[*Queue]int64{}
	for _, f := range o.flows.all() {
		if f.Move == result.MoveReject && len(f.targets) == 1 && f.targets[0].Place().Role == scenarios.Dead {
			sentTo[f.targets[0]] += f.count.Load()
		}
	}
	var sent, landed int64
	silent := false
	for q, count := range sentTo {
		if depth, stands := q.LastDepth(); q.Polled() && !q.Consumed() && !q.Bounded() && !q.Place().Expires {
			sent, landed, silent = sent+count, landed+depth, silent || !stands
		}
	}
	// A queue that answers and has stopped filling will not get the rest.
	o.Backlog.landing.Store(sent-landed > mostLanding && (silent || landed > o.Backlog.landed))
	o.Backlog.landed = landed
}

func (o *Observer) roomForSink() int64 {
	return min(max(sinkRoom, 4*o.Backlog.LargestBody), o.Plan.MaxBacklog/2)
}

// WorkLeft is what is overdue, unconfirmed, or in a work or wait queue at the end of each sample in turn.
func (o *Observer) WorkLeft(s *result.Sample) (messages float64, known bool) {
	if known = true; s.Offered != nil {
		o.Backlog.overdue += *s.Offered - float64(s.Published)
	}
	if slices.ContainsFunc(o.Sources, func(s *Source) bool { return s.Poisson }) {
		o.Backlog.overdue = 0 // the schedule strays from its mean, so the lag has to tell
		known = s.Published > 0 && o.Meters.LatestLag < Tick || s.Offered != nil && *s.Offered == 0
	}
	messages = max(o.Backlog.overdue, 0) + float64(o.Unconfirmed(false))
	for _, q := range o.Queues() {
		if depth, read := s.Depth[q.Name]; q.Place().Role != scenarios.Dead && !o.mayBeGone(q) {
			known, messages = known && read, messages+float64(depth+q.Delayed.Load())
		}
	}
	return messages, known
}
