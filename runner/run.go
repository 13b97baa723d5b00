// Package runner plays a plan against a broker: pacing, publishers, consumers, the ledger
// and its census. It measures; judging and showing what it measured is left to others.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/client"
	"dlxbench/runner/internal/fault"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"
	"dlxbench/scenarios"
)

// run joins the parts of one Run.
type run struct {
	*observe.Observer
	options   Options
	names     namespace.Names
	blueprint namespace.Blueprint
	dialer    *link.Dialer
	clients   *client.Set
	faults    *fault.Player
	failures  failures
	progress  progress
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
func newRun(plan *scenarios.Plan, options Options) (*run, error) {
	for _, f := range plan.Faults {
		if f.Do.OnBroker() && options.Nodes == nil {
			return nil, fmt.Errorf("fault %s needs a broker that dlxbench started", f.Do)
		}
	}
	o, err := observe.New(plan, options.Trace)
	if err != nil {
		return nil, err
	}
	options.Patience = cmp.Or(options.Patience, 30*time.Second)
	r := &run{Observer: o, options: options, names: namespace.New(), failures: failures{added: make(chan struct{}, 1)}}
	r.blueprint = r.names.Blueprint(plan, func(queue string) bool { return o.Queues[queue].Tapped() })
	r.dialer = link.NewDialer(options.Endpoints, r.names.RunID)
	r.dialer.Unbatched = options.Unbatched

	reach := fault.Targets{Consumers: map[string]fault.Consumers{}, Networks: fault.NetworksOf(plan), Nodes: options.Nodes, Prefix: r.names.Prefix, BeforeLeaving: options.BeforeLeaving}
	admit := map[string]func(net.Conn) (net.Conn, error){}
	for group, n := range reach.Networks {
		admit[group] = n.Admit
	}
	r.clients = client.NewSet(o, r.names, r.blueprint.Queues, r.dialer, admit)
	for _, g := range r.clients.Consumers {
		reach.Consumers[g.Name] = g
	}
	r.faults = &fault.Player{Targets: reach, Now: o.Now, LoadOver: r.clients.StopSending, RepeatUntil: o.Window.ScheduleEnd}
	if o.AnyAtMax() {
		r.faults.RepeatUntil = await.Never
	}
	o.Meters.RecordWaits = r.faults.RecordWaits
	return r, nil
}

func (r *run) execute(ctx context.Context) (outcome *result.Run, err error) {
	// Connections outlive an interrupt, since the census needs them.
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()

	if wait := time.Until(r.options.StartAt.Add(-r.setUpLead())); wait > 0 {
		if r.enter(result.Waiting, wait); !await.Sleep(ctx, wait) {
			return nil, ctx.Err()
		}
	}
	r.enter(result.Declaring, 0)
	abandon := context.AfterFunc(ctx, disconnect)
	owner, err := r.dialer.Dial(connected, "topology")
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if err := r.Plan.RunsOn(owner.BrokerVersion()); err != nil {
		owner.Close()
		return nil, err
	}
	record, err := r.options.Journal.Record(r.names.RunID, r.dialer.Endpoints, r.blueprint.Objects())
	if err != nil {
		owner.Close()
		return nil, err
	}
	declared, err := r.blueprint.Declare(owner, func(queue int) bool { return queue < len(r.QueueList) && r.QueueList[queue].Consumed })
	if err != nil {
		err = link.Explain("declaring the topology", err)
	} else if err = r.clients.Connect(connected, owner); err != nil {
		err = link.Explain("connecting", err)
	} else if wait := time.Until(r.options.StartAt); wait > 0 {
		await.Sleep(ctx, wait)
	}
	if abandon() && err == nil {
		outcome, err = r.play(ctx, connected, owner.BrokerVersion(), disconnect)
	}
	r.enter(result.Cleaning, 0)
	owner.Close()
	disconnect()
	var leftovers error
	if declared {
		leftovers = r.blueprint.Objects().Remove(r.dialer)
	}
	if record != nil && leftovers != nil {
		record.Release()
		leftovers = fmt.Errorf("%w; run dlxbench clean when the broker is back", leftovers)
	} else if record != nil {
		record.Forget()
	}
	if outcome == nil && ctx.Err() != nil {
		return nil, cmp.Or(leftovers, ctx.Err())
	}
	return outcome, together(err, leftovers)
}

// setUpLead is how long before its start a run declares. A queue with expires must not use up its time.
func (r *run) setUpLead() time.Duration {
	lead := 10 * time.Second
	for _, q := range r.QueueList {
		if q.Expires > 0 {
			lead = min(lead, q.Expires/10)
		}
	}
	return lead
}

// play takes the run from its first publish to its totals.
func (r *run) play(interrupt, connected context.Context, brokerVersion string, disconnect func()) (*result.Run, error) {
	r.progress.usage.Begin()
	r.Begin(brokerVersion)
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

	r.enter(result.Counting, 0)
	r.faults.End()
	failure, censusErr := r.failures.all(), stopped
	if errors.Is(stopped, errBrokerGone) {
		failure = together(stopped, failure)
	} else {
		r.clients.Quieten(connected)
		if censusErr = r.clients.TakeCensus(connected, r.options.Patience, func() { r.report(nil) }); censusErr != nil {
			failure = together(failure, link.Explain("taking the census", censusErr))
		}
	}
	if censusErr != nil {
		disconnect()
	}
	outcome := r.complete(r.FinalTotals(r.clients.Dismiss(disconnect) && censusErr == nil), (*result.Recorder).Dist)
	outcome.Expanded, outcome.Series = withoutArguments(r.Plan.Whole()).YAML(), r.progress.series.Samples
	if err := r.EndTrace(); err != nil {
		failure = together(failure, fmt.Errorf("writing the trace: %w", err))
	}
	if stopped = cmp.Or(failure, stopped); stopped != nil {
		outcome.Stopped = stopped.Error()
	}
	outcome.Complete = stopped == nil
	return outcome, failure
}

// withoutArguments is the plan as a result may store it.
func withoutArguments(plan *scenarios.Plan) *scenarios.Plan {
	stored := *plan
	stored.Faults = slices.Clone(plan.Faults)
	for i := range stored.Faults {
		for _, command := range []*[]string{&stored.Faults[i].Command, &stored.Faults[i].Undo} {
			if len(*command) > 1 {
				*command = []string{(*command)[0], "(arguments are not stored)"}
			}
		}
	}
	return &stored
}
