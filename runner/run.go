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

// run joins the parts of one Run.
type run struct {
	*observer
	options   Options
	names     namespace
	blueprint blueprint
	dialer    *dialer
	clients   *set
	faults    *player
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
	o, err := newObserver(plan, options.Trace)
	if err != nil {
		return nil, err
	}
	options.Patience = cmp.Or(options.Patience, 30*time.Second)
	r := &run{observer: o, options: options, names: newNamespace(), failures: failures{added: make(chan struct{}, 1)}}
	r.blueprint = r.names.blueprint(plan, func(queue string) bool { return o.queues[queue].tapped() })
	r.dialer = newDialer(options.Endpoints, r.names.id)
	r.dialer.unbatched = options.Unbatched

	reach := targets{consumers: map[string]consumers{}, networks: networksOf(plan), nodes: options.Nodes, prefix: r.names.prefix, beforeLeaving: options.BeforeLeaving}
	admit := map[string]func(net.Conn) (net.Conn, error){}
	for group, n := range reach.networks {
		admit[group] = n.admit
	}
	r.clients = newSet(o, r.names, r.blueprint.queues, r.dialer, admit)
	for _, g := range r.clients.consumers {
		reach.consumers[g.Name] = g
	}
	r.faults = &player{targets: reach, now: o.now, loadOver: r.clients.stopSending, repeatUntil: o.window.scheduleEnd}
	if o.anyAtMax() {
		r.faults.repeatUntil = never
	}
	o.meters.recordWaits = r.faults.recordWaits
	return r, nil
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
	owner, err := r.dialer.dial(connected, "topology")
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	record, err := r.options.Journal.record(r.names.id, r.dialer.endpoints, r.blueprint.objects())
	if err != nil {
		owner.close()
		return nil, err
	}
	declared, err := r.blueprint.declare(owner, func(queue int) bool { return queue < len(r.queueList) && r.queueList[queue].consumed })
	if err != nil {
		err = explain("declaring the topology", err)
	} else if err = r.clients.connect(connected, owner); err != nil {
		err = explain("connecting", err)
	} else if wait := time.Until(r.options.StartAt); wait > 0 {
		sleep(ctx, wait)
	}
	if abandon() && err == nil {
		version, _ := owner.connection.Properties["version"].(string)
		outcome, err = r.play(ctx, connected, version, disconnect)
	}
	r.enter(result.Cleaning, 0)
	owner.close()
	disconnect()
	var leftovers error
	if declared {
		leftovers = r.blueprint.objects().remove(r.dialer)
	}
	if record != nil && leftovers != nil {
		record.Release()
		leftovers = fmt.Errorf("%w; run dlxbench clean when the broker is back", leftovers)
	} else if record != nil {
		record.forget()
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
func (r *run) play(interrupt, connected context.Context, brokerVersion string, disconnect func()) (*result.Run, error) {
	r.progress.usage.begin()
	r.begin(brokerVersion)
	r.clients.launch(connected, r.failures.add)
	r.faults.startFaults(interrupt, r.plan.Faults, r.failures.add)
	stopped := r.publish(interrupt)
	switch {
	case stopped == nil:
		stopped = r.drain(interrupt, r.plan.Drain)
	case errors.Is(stopped, errInterrupted):
		_ = r.drain(connected, min(r.plan.Drain, interruptedDrain)) // the interrupt stays the reason
	}
	r.clients.freeze()
	r.progress.usage.stopCPU()
	r.takeSample()

	r.enter(result.Counting, 0)
	r.faults.endFaults()
	failure, censusErr := r.failures.all(), stopped
	if errors.Is(stopped, errBrokerGone) {
		failure = together(stopped, failure)
	} else {
		r.clients.quieten(connected)
		if censusErr = r.clients.takeCensus(connected, r.options.Patience, func() { r.report(nil) }); censusErr != nil {
			failure = together(failure, explain("taking the census", censusErr))
		}
	}
	if censusErr != nil {
		disconnect()
	}
	outcome := r.complete(r.finalTotals(r.clients.dismiss(disconnect) && censusErr == nil), (*result.Recorder).Dist)
	outcome.Expanded, outcome.Series = withoutArguments(r.plan.Whole()).YAML(), r.progress.series.Samples
	if err := r.endTrace(); err != nil {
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
