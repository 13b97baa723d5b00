package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/errgroup"
)

// client is anything that keeps a connection for the length of a run.
type client interface {
	connect(context.Context) error
	// serve uses the connection and closes it. An error means that it wants another.
	serve(context.Context) error
}

// parallelDials is how many connections are opened at once.
const parallelDials = 16

// prepare declares the topology and connects every client. It returns all but the publishers.
func (r *run) prepare(connected, publishing context.Context) ([]client, error) {
	r.brokerVersion, _ = r.owner.connection.Properties["version"].(string)
	if err := r.declare(); err != nil {
		return nil, explain("declaring the topology", err)
	}
	others := []client{&poller{run: r}, &sink{witness: r.newWitness()}}
	for _, g := range r.crews {
		for _, c := range g.members {
			others = append(others, c)
		}
	}
	for _, s := range r.shovels {
		others = append(others, s)
	}
	dials, failed := errgroup.WithContext(connected)
	dials.SetLimit(parallelDials)
	connect := func(ctx context.Context, c client) {
		dials.Go(func() error {
			if err := failed.Err(); err != nil {
				return err
			}
			return c.connect(ctx)
		})
	}
	for _, c := range others {
		connect(connected, c)
	}
	for _, p := range r.publishers {
		connect(publishing, p)
	}
	if err := dials.Wait(); err != nil {
		return nil, explain("connecting", err)
	}
	return others, nil
}

func (r *run) declare() error {
	// One exchange goes first: a user who may not declare may not delete either, and has left nothing.
	err := blueprint{exchanges: r.blueprint.exchanges[:1]}.declareExchanges(r.owner)
	if r.declaring = !hasCode(err, amqp.AccessRefused); err != nil {
		return err
	}
	if err := (blueprint{exchanges: r.blueprint.exchanges[1:]}).declareExchanges(r.owner); err != nil {
		return err
	}
	var queues []queueSpec
	for _, spec := range r.blueprint.queues {
		// An exclusive queue belongs to the connection that declares it.
		if !spec.exclusive || len(r.topology.Consumers(r.declared[spec.name].Name)) == 0 {
			queues = append(queues, spec)
		}
	}
	return each(r.owner, adminChannels, queues, declareQueue)
}

// launch starts the clock and every client.
func (r *run) launch(connected, publishing context.Context, others []client) {
	r.sending.Store(int64(len(r.publishers)))
	r.tracer = r.newTracer(r.options.Trace)
	r.meters.tracer = r.tracer
	r.memory.begin()
	r.cpuAtStart, r.start = cpuTime(), time.Now()
	for _, c := range others {
		r.othersRunning.Go(func() {
			if r.keepServing(connected, r.leave, c) {
				return
			}
			// What a manual-ack consumer was sent goes back to its queue, where the census finds it.
			switch c := c.(type) {
			case *sink:
				r.censusGaps.Add(1)
			case *consumer:
				c.handOver()
			}
		})
	}
	for _, p := range r.publishers {
		r.publishersRunning.Go(func() {
			r.keepServing(publishing, r.stopSending, p)
			p.finish()
			signal(r.publisherDone)
		})
	}
	r.othersRunning.Go(func() { r.probeWakes(connected) })
}

// keepServing reconnects a client until it is done, which it reports, or no longer needed.
func (r *run) keepServing(ctx context.Context, unneeded <-chan struct{}, c client) (done bool) {
	connected := true
	err := persist(ctx, func() error {
		if !connected {
			if isClosed(unneeded) {
				return nil
			}
			if err := c.connect(ctx); err != nil {
				return err
			}
		}
		connected = false
		err := c.serve(ctx)
		if done = err == nil; !done {
			r.reconnected.Store(true)
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		r.fail(explain("the broker ended a channel", err))
	}
	return done
}

// fail stops the run. Every reason is kept, since a later one may be an undo that failed.
func (r *run) fail(err error) {
	r.failuresMu.Lock()
	defer r.failuresMu.Unlock()
	if !slices.ContainsFunc(r.failures, func(known error) bool { return known.Error() == err.Error() }) {
		r.failures = append(r.failures, err)
	}
	signal(r.failing)
}

// together makes one line of the errors that are not nil.
func together(errs ...error) (all error) {
	for _, err := range errs {
		if all == nil {
			all = err
		} else if err != nil {
			all = fmt.Errorf("%w; %w", all, err)
		}
	}
	return all
}
