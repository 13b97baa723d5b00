// Package observe turns what clients report of each message into a run's ledger, timings and totals.
// It knows nothing of AMQP or of who the clients are, and acts on nothing.
package runner

import (
	"fmt"
	"sync/atomic"
	"time"

	"dlxbench/internal/idmap"
	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// observer is all that is known of one run.
type observer struct {
	plan          *scenarios.Plan
	topology      *routing.Topology
	survey        *routing.Survey
	brokerVersion string
	start         time.Time

	queueList []*queue
	queues    map[string]*queue
	sources   []*source
	groups    []*group
	replays   []*replay

	ledger     ledger
	flows      flows
	stamps     idmap.Map[messageID, stamp]
	replayedBy idmap.Map[messageID, *replay]
	meters     meters
	tracer     *tracer
	backlog    backlog
	sampler    sampler
	window     window
	census     census
}

// window is how far the run has come.
type window struct {
	publishingOver, workOver atomic.Bool

	scheduleEnd time.Duration // of the publishers that have a schedule, or when they were cut short
	counts      counts        // at the end of publishing
	ended       time.Duration // when consumers stopped working
}

// census is what the sink and the final count have shown.
type census struct {
	sightings, copies       atomic.Int64
	sinkMissed, sinkLimited atomic.Bool
	doomed                  doomedMessages
	finished                bool
}

// newObserver is for a plan, which it traces if trace is not nil.
func newObserver(plan *scenarios.Plan, trace *Trace) (*observer, error) {
	o := &observer{
		plan: plan, topology: routing.New(plan), queues: map[string]*queue{},
		ledger: ledger{shard: int64(plan.Shard.Index), shards: int64(max(plan.Shard.Count, 1))},
		meters: meters{warmup: plan.Warmup, delays: map[string]*delayMeter{}},
	}
	o.survey = o.topology.Survey()
	o.addQueues()
	o.flows.topology, o.flows.queues, o.flows.known = o.topology, o.queues, map[flowKey]*flow{}
	for _, hop := range o.survey.Hops {
		o.flows.of(hop)
	}
	if len(o.flows.list) > maxFlows*3/4 {
		return nil, fmt.Errorf("the scenario has over %d different routes; split it", maxFlows*3/4)
	}
	for i := range plan.Publishers {
		o.addSource(&plan.Publishers[i])
	}
	for i := range plan.Consumers {
		o.groups = append(o.groups, &group{Consumer: &plan.Consumers[i], queue: o.queues[plan.Consumers[i].Queue]})
	}
	for i := range plan.Replays {
		o.replays = append(o.replays, &replay{Replay: &plan.Replays[i], from: o.queues[plan.Replays[i].From]})
	}
	o.prepareBacklog()
	o.tracer = o.newTracer(trace)
	return o, nil
}

// begin starts the run's clock.
func (o *observer) begin(brokerVersion string) {
	if o.brokerVersion = brokerVersion; o.tracer != nil {
		o.tracer.open(o.plan)
		o.meters.writeLines = o.tracer.write
	}
	o.start = time.Now()
}

// now is the time since the first publish was due.
func (o *observer) now() time.Duration { return time.Since(o.start) }

// endPublishing closes the window over which rates are taken.
func (o *observer) endPublishing(allSent bool, slack time.Duration) {
	w := &o.window
	w.publishingOver.Store(true)
	w.counts = o.counts()
	w.scheduleEnd = min(w.scheduleEnd, w.counts.at)
	if allSent && !o.anyAtMax() && w.counts.at-w.scheduleEnd < slack {
		// Our own waking is no part of the window.
		w.counts.at = w.scheduleEnd
		for _, s := range o.sources {
			w.counts.at = max(w.counts.at, time.Duration(s.lastSent.Load()))
		}
	}
}

// endWork notes that consumers have stopped: what comes later is counted, and not timed.
func (o *observer) endWork() {
	o.window.workOver.Store(true)
	o.window.ended = o.now()
}

// anyMissing tells whether nothing accounts for some message.
func (o *observer) anyMissing() bool {
	for _, e := range o.ledger.all() {
		if _, evident := e.evidentFate(); !evident {
			return true
		}
	}
	return false
}
