package runner

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/client"
	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/service"
	"dlxbench/scenarios"
)

// observe makes the observer and the run's own clients, for the plan as it is known when the load begins.
func (r *run) observe(known *scenarios.Plan) (envelope.Reader, error) {
	o, err := observe.New(known, r.options.Trace)
	if err != nil {
		return envelope.Reader{}, err
	}
	if r.Observer = o; known.UsesTokens() {
		o.Tokens = &ledger.Tokens{Prefix: r.tokenPrefix(), Done: o.DoneAlone}
	}
	if r.vhost == nil {
		r.blueprint = r.names.Blueprint(known, func(queue string) bool { return o.Queue(queue).Tapped() })
	}
	reader := envelope.Reader{Observer: o, Names: r.names}
	r.clients = client.NewSet(reader, r.blueprint.Queues, r.dialer, r.dialerOf)
	for _, g := range r.clients.Consumers {
		r.faults.Consumers[g.Name] = g
	}
	for _, g := range r.services.Groups {
		r.faults.Consumers[g.Name], r.faults.Services[g.Name] = g, g
	}
	r.faults.Now, r.faults.LoadOver, r.faults.RepeatUntil = o.Now, r.clients.StopSending, o.Window.ScheduleEnd
	if o.AnyAtMax() {
		r.faults.RepeatUntil = await.Never
	}
	o.Meters.RecordWaits = r.faults.RecordWaits
	return reader, nil
}

func (r *run) tokenPrefix() string { return r.names.RunID[:ledger.TokenPrefixSize] }

// dialerOf puts the sockets of a group under the faults that can reach them.
func (r *run) dialerOf(group string) *link.Dialer {
	d := *r.dialer
	if n := r.faults.Networks[group]; n != nil {
		d.Admit = n.Admit
	}
	return &d
}

// claimNames records the queues and exchanges that a run will declare among those of others. remove is for when it has.
func (r *run) claimNames() (remove func(declared bool) error, err error) {
	record, err := r.options.Journal.Record(r.names.RunID, r.dialer.Endpoints, r.blueprint.Objects())
	return func(declared bool) (leftovers error) {
		if declared {
			r.countingQueues(func(done *atomic.Int64) { leftovers = r.blueprint.Objects().Remove(r.dialer, done) })
		}
		if record != nil && leftovers != nil {
			record.Release()
			return fmt.Errorf("%w; run dlxbench clean when the broker is back", leftovers)
		} else if record != nil {
			record.Forget()
		}
		return leftovers
	}, err
}

// openVHost moves the run into a virtual host of its own, as services need.
func (r *run) openVHost(ctx context.Context) (err error) {
	if r.options.Management == nil {
		return errors.New("a scenario with services needs the broker's management API, to make a virtual host for the run")
	}
	if r.vhost, err = namespace.OpenVHost(ctx, r.options.Management, r.options.Journal, r.names.RunID, r.options.Endpoints); err != nil {
		return err
	}
	r.dialer.Endpoints = r.vhost.Endpoints
	return nil
}

// declare makes what the scenario names. It returns false if the broker has nothing of it.
func (r *run) declare(ctx context.Context, owner *link.Link) (declared bool, err error) {
	if r.vhost != nil {
		r.topology.SetVersion(owner.BrokerVersion())
		if err := r.vhost.Load(ctx, r.topology); err != nil {
			return true, err
		}
	}
	consumed := map[string]bool{}
	for _, c := range r.plan.Consumers {
		consumed[c.Queue] = true
	}
	for _, s := range r.plan.Services {
		consumed[s.Queue] = true
	}
	r.countingQueues(func(done *atomic.Int64) {
		declared, err = r.blueprint.Declare(owner, func(queue int) bool { return queue < len(r.plan.Queues) && consumed[r.plan.Queues[queue].Name] }, done)
	})
	if err != nil {
		err = link.Explain("declaring the topology", err)
	}
	return declared, err
}

// startServices returns once they are ready, and the run knows all that they have declared.
func (r *run) startServices(ctx context.Context) error {
	err := r.services.Start(ctx, r.plan, service.Setting{
		Topology: r.topology, VHost: r.vhost.Name, TokenPrefix: r.tokenPrefix(), Dialer: r.dialerOf,
		Output: r.options.ServiceOutput, Say: r.options.Say, Disturbed: r.faults.Disturbing, Fail: r.failures.add,
	})
	if err != nil {
		return err
	}
	return r.services.Observe(r.observe)
}
