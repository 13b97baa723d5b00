// Package observe turns what clients report of each message into a run's ledger, timings and totals.
// It knows nothing of AMQP or of who the clients are, and acts on nothing.
package observe

import (
	"fmt"
	"sync/atomic"
	"time"

	"dlxbench/internal/idmap"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/meter"
	"dlxbench/scenarios"
)

// Observer is all that is known of one run.
type Observer struct {
	Plan          *scenarios.Plan
	layout        atomic.Pointer[layout]
	brokerVersion string
	Start         time.Time

	Sources []*Source
	Groups  []*Group
	Replays []*Replay

	Ledger     ledger.Ledger
	Tokens     *ledger.Tokens // nil if messages carry their markers
	flows      flows
	stamps     idmap.Map[ledger.ID, stamp]
	replayedBy idmap.Map[ledger.ID, *Replay]
	putBack    idmap.Map[ledger.ID, int32] // see goesBack
	delayed    idmap.Map[ledger.ID, delayedReturn]
	inHand     idmap.Map[ledger.ID, bool] // copies that only their moves tell apart; in the shard of the first
	Meters     meter.Meters
	tracer     *tracer
	Backlog    backlog
	sampler    sampler
	Window     window
	Census     census
}

// Window is how far the run has come.
type window struct {
	publishingOver, workOver atomic.Bool

	ScheduleEnd time.Duration // of the publishers that have a schedule, or when they were cut short
	counts      counts        // at the end of publishing
	ended       time.Duration // when consumers stopped working
}

// Census is what the sink and the final count have shown.
type census struct {
	Sightings, copies       atomic.Int64
	SinkMissed, SinkLimited atomic.Bool
	doomed                  doomedMessages
	finished                bool
}

// New is for a plan, which it traces if trace is not nil.
func New(plan *scenarios.Plan, trace *Trace) (*Observer, error) {
	o := &Observer{
		Plan:   plan,
		Ledger: ledger.Ledger{Shard: int64(plan.Shard.Index), Shards: int64(max(plan.Shard.Count, 1))},
		Meters: meter.Meters{Warmup: plan.Warmup, Delays: map[string]*meter.Delay{}},
	}
	o.flows.layout, o.flows.known = &o.layout, map[flowKey]*flow{}
	if hops := o.Learn(plan).Hops; len(plan.Services) == 0 { // else the routes are not all known yet
		for _, hop := range hops {
			o.flows.of(hop)
		}
	}
	if len(o.flows.list) > ledger.MaxFlows*3/4 {
		return nil, fmt.Errorf("the scenario has over %d different routes; split it", ledger.MaxFlows*3/4)
	}
	for i := range plan.Publishers {
		o.addSource(&plan.Publishers[i])
	}
	for i := range plan.Consumers {
		o.Groups = append(o.Groups, &Group{Consumer: &plan.Consumers[i], Consumes: o.Queue(plan.Consumers[i].Queue)})
	}
	for i := range plan.Replays {
		o.Replays = append(o.Replays, &Replay{Replay: &plan.Replays[i], from: o.Queue(plan.Replays[i].From)})
	}
	o.prepareBacklog()
	o.tracer = o.newTracer(trace)
	return o, nil
}

// Begin starts the run's clock.
func (o *Observer) Begin(brokerVersion string) {
	if o.brokerVersion = brokerVersion; o.tracer != nil {
		o.tracer.open(o.Plan)
		o.Meters.WriteLines = o.tracer.write
	}
	o.Start = time.Now()
}

// Now is the time since the first publish was due.
func (o *Observer) Now() time.Duration { return time.Since(o.Start) }

// EndPublishing closes the window over which rates are taken.
func (o *Observer) EndPublishing(allSent bool, slack time.Duration) {
	w := &o.Window
	w.publishingOver.Store(true)
	w.counts = o.counts()
	w.ScheduleEnd = min(w.ScheduleEnd, w.counts.at)
	if allSent && !o.AnyAtMax() && w.counts.at-w.ScheduleEnd < slack {
		// Our own waking is no part of the window.
		w.counts.at = w.ScheduleEnd
		for _, s := range o.Sources {
			w.counts.at = max(w.counts.at, time.Duration(s.lastSent.Load()))
		}
	}
}

// EndWork notes that consumers have stopped: what comes later is counted, and not timed.
func (o *Observer) EndWork() {
	o.Window.workOver.Store(true)
	o.Window.ended = o.Now()
}

// AnyMissing tells whether nothing accounts for some message.
func (o *Observer) AnyMissing() bool {
	for _, e := range o.Ledger.All() {
		if _, evident := e.EvidentFate(); !evident {
			return true
		}
	}
	return false
}
