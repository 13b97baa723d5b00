// Package runner plays a plan against a broker: pacing, publishers, consumers, the ledger
// and its census. It measures; judging and showing what it measured is left to others.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"dlxbench/internal/definitions"
	"dlxbench/result"
	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/client"
	"dlxbench/runner/internal/fault"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/service"
	"dlxbench/scenarios"
)

// run joins the parts of one Run.
type run struct {
	*observe.Observer
	plan      *scenarios.Plan // as it was given; the observer's also has what services have declared
	options   Options
	names     namespace.Names
	blueprint namespace.Blueprint
	dialer    *link.Dialer
	clients   *client.Set
	faults    *fault.Player
	failures  failures
	progress  progress

	// Only with services.
	services service.Set
	vhost    *namespace.VHost
	topology *definitions.Live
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

// newRun builds all of a run that needs no broker.
func newRun(plan *scenarios.Plan, options Options) (r *run, err error) {
	for _, f := range plan.Faults {
		if f.Do.OnBroker() && options.Nodes == nil {
			return nil, fmt.Errorf("fault %s needs a broker that dlxbench started", f.Do)
		}
	}
	if options.Patience = cmp.Or(options.Patience, 30*time.Second); options.Say == nil {
		options.Say = func(string) {}
	}
	r = &run{plan: plan, options: options, names: namespace.New(), failures: failures{added: make(chan struct{}, 1)}}
	r.dialer = link.NewDialer(options.Endpoints, r.names.RunID)
	r.dialer.Unbatched = options.Unbatched
	r.faults = &fault.Player{Targets: fault.Targets{
		Consumers: map[string]fault.Consumers{}, Services: map[string]fault.Service{}, Networks: fault.NetworksOf(plan),
		Nodes: options.Nodes, BeforeLeaving: options.BeforeLeaving,
	}}
	if len(plan.Services) == 0 {
		r.faults.Prefix = r.names.Prefix
		_, err = r.observe(plan)
		return r, err
	}
	r.names = r.names.Real()
	r.blueprint = r.names.Blueprint(plan, nil)
	r.topology, err = definitions.NewLive(plan)
	return r, err
}

func (r *run) execute(ctx context.Context) (outcome *result.Run, err error) {
	if r.options.StartAt.IsZero() {
		r.options.Meter.AwaitQuiet(ctx)
	}
	if wait := time.Until(r.options.StartAt.Add(-r.setUpLead())); wait > 0 {
		if r.enter(result.Waiting, wait); !await.Sleep(ctx, wait) {
			return nil, ctx.Err()
		}
	}
	r.enter(result.Declaring, 0)
	if len(r.plan.Services) > 0 {
		if err := r.openVHost(ctx); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		if r.options.BeforeLeaving != nil {
			r.options.BeforeLeaving(r.vhost.Remove)
		}
		defer func() { err = together(err, r.vhost.Remove()) }()
	}
	return r.declareAndPlay(ctx)
}

func (r *run) declareAndPlay(ctx context.Context) (outcome *result.Run, err error) {
	// Connections outlive an interrupt, since the census needs them.
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()
	abandon := context.AfterFunc(ctx, disconnect)
	owner, err := r.dialer.Dial(connected, "topology")
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	remove := func(bool) error { return nil } // a vhost goes whole
	if err = r.plan.RunsOn(owner.BrokerVersion()); err == nil && r.vhost == nil {
		remove, err = r.claimNames()
	}
	if err != nil {
		owner.Close()
		return nil, err
	}
	declared, err := r.declare(ctx, owner)
	if err == nil && r.vhost != nil {
		err = r.startServices(ctx)
	}
	if err == nil {
		if err = r.clients.Connect(connected, owner); err != nil {
			err = link.Explain("connecting", err)
		} else if wait := time.Until(r.options.StartAt); wait > 0 {
			await.Sleep(ctx, wait)
		}
	}
	if abandon() && err == nil {
		outcome, err = r.play(ctx, connected, owner.BrokerVersion(), disconnect)
	}
	r.enter(result.Cleaning, 0)
	r.services.Close()
	owner.Close()
	disconnect()
	leftovers := remove(declared)
	if outcome == nil && ctx.Err() != nil {
		return nil, cmp.Or(leftovers, ctx.Err())
	}
	return outcome, together(err, leftovers)
}

// setUpLead is how long before its start a run declares. A queue with expires must not use up its time.
func (r *run) setUpLead() time.Duration {
	lead := 10 * time.Second
	for _, q := range r.plan.Queues {
		if q.Expires > 0 {
			lead = min(lead, q.Expires/10)
		}
	}
	return lead
}

// play takes the run from its first publish to its totals.
func (r *run) play(interrupt, connected context.Context, brokerVersion string, disconnect func()) (*result.Run, error) {
	r.progress.usage.Begin()
	r.progress.cost = r.options.Meter.Start(connected, r.plan.Shard.Count > 1)
	r.Begin(brokerVersion)
	r.services.Begin()
	r.clients.Launch(connected, r.failures.add)
	r.faults.Start(interrupt, r.Plan.Faults, r.failures.add)
	stopped := r.publish(interrupt)
	switch {
	case stopped == nil:
		stopped = r.drain(interrupt, r.Plan.Drain)
	case errors.Is(stopped, errInterrupted):
		_ = r.drain(connected, min(r.Plan.Drain, interruptedDrain)) // the interrupt stays the reason
	}
	r.clients.Freeze()
	r.progress.usage.StopCPU()
	r.takeSample()
	r.services.Freeze()
	r.progress.cost.Stop()

	r.enter(result.Counting, 0)
	r.faults.End()
	r.services.Close()
	failure, censusErr := r.failures.all(), stopped
	if errors.Is(stopped, errBrokerGone) {
		failure = together(stopped, failure)
	} else {
		r.clients.Quieten(connected)
		sunk := r.Census.Sightings.Load()
		showFound := func() {
			r.progress.phase.Done = r.Census.Sightings.Load() - sunk
			r.report(nil)
		}
		if censusErr = r.clients.TakeCensus(connected, r.options.Patience, showFound); censusErr != nil {
			failure = together(failure, link.Explain("taking the census", censusErr))
		}
	}
	if censusErr != nil {
		disconnect()
	}
	debug.FreeOSMemory() // or encoding the histograms would add to the garbage of the load, and set the peak
	outcome := r.complete(r.FinalTotals(r.clients.Dismiss(disconnect) && censusErr == nil), (*result.Recorder).Dist)
	r.services.Complete(outcome, true)
	outcome.Expanded, outcome.Series = r.plan.Whole().Stored().YAML(), r.progress.series.Samples
	r.progress.cost.Footprints(outcome)
	if err := r.EndTrace(); err != nil {
		failure = together(failure, fmt.Errorf("writing the trace: %w", err))
	}
	if stopped = cmp.Or(failure, stopped); stopped != nil {
		outcome.Stopped = stopped.Error()
	}
	outcome.Complete = stopped == nil
	return outcome, failure
}
