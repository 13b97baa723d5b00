package runner

import (
	"context"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dlxbench/scenarios"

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

// set is all of a run's clients.
type set struct {
	*control
	owner      *link // declares, and so owns the exclusive queues that have no consumer
	publishers []*publisher
	consumers  []*consumerGroup
	poller     *poller
	others     []client // all but the publishers

	publishing                       context.Context
	cutPublishers                    context.CancelFunc
	censusGaps                       atomic.Int64 // clients that could not hand over all they were sent
	publishersRunning, othersRunning sync.WaitGroup
}

// newSet makes the clients of an observed plan. admit puts a group's sockets under faults.
func newSet(o *observer, names namespace, specs []queueSpec, d *dialer, admit map[string]func(net.Conn) (net.Conn, error)) *set {
	c := &control{
		observer: o, names: names, specs: specs, dialer: d, admit: admit,
		exchanges:   map[string]string{scenarios.DefaultExchange: names.exchange(scenarios.DefaultExchange)},
		stopSending: make(chan struct{}), stopWorking: make(chan struct{}), stopPolling: make(chan struct{}), leave: make(chan struct{}),
		publisherDone: make(chan struct{}, 1), finalDepths: make(chan struct{}, 1),
	}
	for _, e := range o.plan.Exchanges {
		c.exchanges[e.Name] = names.exchange(e.Name)
	}
	s := &set{control: c, poller: &poller{control: c, queues: slices.DeleteFunc(slices.Clone(o.queueList), func(q *queue) bool { return !q.polled() })}}
	s.others = []client{s.poller, &sink{control: c, report: o.newReporter(nil)}}
	for _, source := range o.sources {
		for member := range source.Count {
			s.publishers = append(s.publishers, c.newPublisher(source, member))
		}
	}
	for _, observed := range o.groups {
		g := c.newConsumerGroup(observed)
		s.consumers = append(s.consumers, g)
		for _, member := range g.members {
			s.others = append(s.others, member)
		}
	}
	for _, r := range o.replays {
		s.others = append(s.others, c.newShovel(r))
	}
	return s
}

// connect opens every client's connection, which lasts until ctx ends.
func (s *set) connect(ctx context.Context, owner *link) error {
	s.owner = owner
	s.publishing, s.cutPublishers = context.WithCancel(ctx)
	dials, failed := errgroup.WithContext(ctx)
	dials.SetLimit(parallelDials)
	dial := func(ctx context.Context, c client) {
		dials.Go(func() error {
			if err := failed.Err(); err != nil {
				return err
			}
			return c.connect(ctx)
		})
	}
	for _, c := range s.others {
		dial(ctx, c)
	}
	for _, p := range s.publishers {
		dial(s.publishing, p)
	}
	return dials.Wait()
}

// launch starts every client. One that the broker refuses for good passes the reason to fail.
func (s *set) launch(ctx context.Context, fail func(error)) {
	s.sending.Store(int64(len(s.publishers)))
	for _, c := range s.others {
		s.othersRunning.Go(func() {
			if s.keepServing(ctx, s.leave, c, fail) {
				return
			}
			// What a manual-ack consumer was sent goes back to its queue, where the census finds it.
			switch c := c.(type) {
			case *sink:
				s.censusGaps.Add(1)
			case *consumer:
				c.handOver()
			}
		})
	}
	for _, p := range s.publishers {
		s.publishersRunning.Go(func() {
			s.keepServing(s.publishing, s.stopSending, p, fail)
			p.finish()
			signal(s.publisherDone)
		})
	}
	s.othersRunning.Go(func() { s.probeWakes(ctx) })
}

// keepServing reconnects a client until it is done, which it reports, or no longer needed.
func (s *set) keepServing(ctx context.Context, unneeded <-chan struct{}, c client, fail func(error)) (done bool) {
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
			s.reconnected.Store(true)
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		fail(explain("the broker ended a channel", err))
	}
	return done
}

const wakeProbe = 20 * time.Millisecond

// probeWakes measures how late this process's timers fire: what any stamp may be late by.
func (s *set) probeWakes(ctx context.Context) {
	notes := s.newReporter(nil).notes
	timer := time.NewTimer(never)
	for due := s.now() + wakeProbe; s.mode() == working; due += wakeProbe {
		// A missed probe fires at once, so a stall weighs by its length.
		timer.Reset(due - s.now())
		select {
		case <-timer.C:
			notes.note(wakeTiming, due, s.now())
		case <-ctx.Done():
			return
		}
	}
}
