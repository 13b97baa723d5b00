// Package runner plays a plan against a broker: pacing, publishers, consumers, the ledger
// and its census. It measures; judging and showing what it measured is left to others.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Options says where a plan is played and who watches.
type Options struct {
	Endpoints []Endpoint
	// Observe is called at each change of phase and with each sample. It must return quickly.
	Observe func(result.Progress)
	// Patience is how long the broker may be silent before the run is given up; 0 means 30 s.
	Patience time.Duration
	// StartAt, unless zero or past, is when the first publish is due.
	StartAt time.Time
	// Unbatched writes each publish and settlement by itself, to show that batching changes no timing.
	Unbatched bool
	// Journal, unless empty, is where the run records its objects until it has removed them.
	Journal Journal
	// Trace, if set, gets a line for all that happens to each message.
	Trace *Trace
	// Nodes is what broker faults act on; nil for a broker that dlxbench did not start.
	Nodes Nodes
	// BeforeLeaving, if set, is given a step that must run even if the process leaves at once.
	BeforeLeaving func(step func() error)
}

// mode is what consumers do with a delivery.
type mode int32

const (
	working  mode = iota
	frozen        // they keep it, while the last confirms and depths come in
	counting      // they hand it to the census
)

// run is the state of one Run.
type run struct {
	options                   Options
	plan                      *scenarios.Plan
	topology                  *routing.Topology
	names                     namespace
	blueprint                 blueprint
	dialer                    *dialer
	networks                  map[string]*network // by group; empty unless the plan has network faults
	largestBody, smallestBody int
	plannedEnd                time.Duration // of the publishers that have a schedule

	queueList, polled []*queue
	queues, declared  map[string]*queue // by the scenario's name, and by the broker's
	exchanges         map[string]string // the broker's names
	sources           []*source
	publishers        []*publisher
	crews             []*crew
	owner             *link // declares, and so owns the exclusive queues that have no consumer

	ledger     ledger
	stamps     sharded[stamp]
	flows      flows
	meters     meters
	tracer     *tracer
	chaos      chaos
	backlog    backlog
	shovels    []*shovel
	replayedBy sharded[*shovel]
	doomed     doomedMessages

	start                                        time.Time
	currentMode                                  atomic.Int32
	stopSending, stopWorking, stopPolling, leave chan struct{}
	publisherDone, finalDepths                   chan struct{}
	failing                                      chan struct{}
	failuresMu                                   sync.Mutex
	failures                                     []error
	sending, republishing, replaying             atomic.Int64
	sightings, pollRounds                        atomic.Int64
	lastContact, lastConfirm                     atomic.Int64
	reconnected, sinkMissed, sinkLimited         atomic.Bool
	copiesFound                                  atomic.Int64
	censusGaps                                   atomic.Int64 // clients that could not hand over all they were sent
	publishersRunning, othersRunning             sync.WaitGroup

	// Written by the run's own goroutine only.
	declaring      bool // the broker may have something of this run
	brokerVersion  string
	phase          result.Progress
	phaseBegan     time.Time
	recovery       recovery
	sampler        sampler
	scheduleEnd    time.Duration // plannedEnd, or when publishing was cut short
	inWindow       counts
	ended          time.Duration // when consumers stopped working
	censusFinished bool
	memory         memoryPeak
	cpuAtStart     time.Duration
	cpu            time.Duration
}

func (r *run) now() time.Duration { return time.Since(r.start) }
func (r *run) mode() mode         { return mode(r.currentMode.Load()) }

func (r *run) setMode(m mode) {
	r.currentMode.Store(int32(m))
	for _, g := range r.crews {
		g.wakeAll()
	}
}

// Run plays a plan and removes all that it declared. The end of ctx is an interrupt: the run
// drains briefly and is returned as incomplete. An error is a failure of the broker; the
// run comes with it if load had started.
func Run(ctx context.Context, plan *scenarios.Plan, options Options) (*result.Run, error) {
	r, err := newRun(plan, options)
	if err != nil {
		return nil, err
	}
	return r.execute(ctx)
}

func (r *run) execute(ctx context.Context) (outcome *result.Run, err error) {
	// Connections outlive an interrupt, since the census needs them.
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()

	if wait := time.Until(r.options.StartAt.Add(-r.setUpLead())); wait > 0 {
		if r.enter(result.Waiting, wait); !sleep(ctx, wait) {
			return nil, ctx.Err()
		}
	}
	r.enter(result.Declaring, 0)
	abandon := context.AfterFunc(ctx, disconnect)
	if r.owner, err = r.dialer.dial(connected, "topology"); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	entry, err := r.options.Journal.record(r.names.id, r.dialer.endpoints, r.blueprint.objects())
	if err != nil {
		r.owner.close()
		return nil, err
	}
	publishing, cutPublishers := context.WithCancel(connected)
	defer cutPublishers()
	others, err := r.prepare(connected, publishing)
	if wait := time.Until(r.options.StartAt); err == nil && wait > 0 {
		sleep(ctx, wait)
	}
	if abandon() && err == nil {
		r.launch(connected, publishing, others)
		outcome, err = r.play(ctx, connected, cutPublishers, disconnect)
	}
	r.enter(result.Cleaning, 0)
	r.owner.close()
	disconnect()
	var leftovers error
	if r.declaring {
		leftovers = r.blueprint.objects().remove(r.dialer)
	}
	if entry != nil && leftovers != nil {
		entry.Release()
		leftovers = fmt.Errorf("%w; run dlxbench clean when the broker is back", leftovers)
	} else if entry != nil {
		entry.forget()
	}
	if outcome == nil && ctx.Err() != nil {
		return nil, cmp.Or(leftovers, ctx.Err())
	}
	return outcome, together(err, leftovers)
}

// setUpLead is how long before its start a run declares. A queue with expires must not use up its time.
func (r *run) setUpLead() time.Duration {
	lead := 10 * time.Second
	for _, q := range r.queueList {
		if q.Expires > 0 {
			lead = min(lead, q.Expires/10)
		}
	}
	return lead
}

// play takes the run from its first publish to its totals.
func (r *run) play(interrupt, connected context.Context, cutPublishers, disconnect func()) (*result.Run, error) {
	r.startFaults(interrupt)
	stopped := r.publish(interrupt)
	switch {
	case stopped == nil:
		stopped = r.drain(interrupt, r.plan.Drain)
	case errors.Is(stopped, errInterrupted):
		_ = r.drain(connected, min(r.plan.Drain, interruptedDrain)) // the interrupt stays the reason
	}
	r.setMode(frozen)
	r.ended, r.cpu = r.now(), cpuTime()-r.cpuAtStart
	close(r.stopWorking)
	r.sample()

	r.enter(result.Counting, 0)
	r.chaos.endFaults()
	r.failuresMu.Lock()
	failure := together(r.failures...)
	r.failuresMu.Unlock()
	censusErr := stopped
	if !errors.Is(stopped, errBrokerGone) {
		r.awaitAnswers(connected)
		// A publish confirmed after the census would read as lost.
		cutPublishers()
		r.publishersRunning.Wait()
		r.takeFinalDepths()
		r.setMode(counting)
		censusErr = r.census(connected)
	}
	close(r.leave)
	if censusErr != nil {
		disconnect()
	}
	limit := time.AfterFunc(leaveTimeout, disconnect)
	r.publishersRunning.Wait()
	r.othersRunning.Wait()
	limit.Stop()

	r.censusFinished = censusErr == nil && (r.censusGaps.Load() == 0 || !r.anyMissing())
	outcome := r.finalTotals()
	if r.tracer != nil {
		if r.traceMissing(); r.tracer.err != nil {
			failure = together(failure, fmt.Errorf("writing the trace: %w", r.tracer.err))
		}
	}
	if errors.Is(stopped, errBrokerGone) {
		failure = together(stopped, failure)
	} else if censusErr != nil {
		failure = together(failure, explain("taking the census", censusErr))
	}
	if stopped = cmp.Or(failure, stopped); stopped != nil {
		outcome.Stopped = stopped.Error()
	}
	outcome.Complete = stopped == nil
	return outcome, failure
}

const answerTimeout = 5 * time.Second

// awaitAnswers gives the last publishes a moment to be confirmed.
func (r *run) awaitAnswers(ctx context.Context) {
	deadline := r.now() + answerTimeout
	for sleep(ctx, censusPause) && r.now() < deadline {
		if r.unconfirmed(false) == 0 && r.republishing.Load() == 0 {
			return
		}
	}
}

func (r *run) takeFinalDepths() {
	close(r.stopPolling)
	select {
	case <-r.finalDepths:
	case <-time.After(answerTimeout + time.Duration(len(r.polled))*5*time.Millisecond):
	}
}
