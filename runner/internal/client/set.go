package client

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/meter"
	"dlxbench/runner/internal/namespace"
)

// client is anything that keeps a connection for the length of a run.
type client interface {
	connect(context.Context) error
	// serve uses the connection and closes it. An error means that it wants another.
	serve(context.Context) error
}

// parallelDials is how many connections are opened at once.
const parallelDials = 16

// Set is all of a run's clients.
type Set struct {
	*control
	owner      *link.Link // declares, and so owns the exclusive queues that have no consumer
	publishers []*publisher
	Consumers  []*consumerGroup
	poller     *poller
	others     []client // all but the publishers

	publishing                       context.Context
	cutPublishers                    context.CancelFunc
	censusGaps                       atomic.Int64 // clients that could not hand over all they were sent
	publishersRunning, othersRunning sync.WaitGroup
}

// NewSet makes the clients of an observed plan.
func NewSet(o envelope.Reader, specs []namespace.QueueSpec, d *link.Dialer, dialerOf func(group string) *link.Dialer) *Set {
	c := &control{
		Reader: o, specs: specs, dialer: d, dialerOf: dialerOf,
		StopSending: make(chan struct{}), stopWorking: make(chan struct{}), stopPolling: make(chan struct{}), leave: make(chan struct{}),
		PublisherDone: make(chan struct{}, 1), finalDepths: make(chan struct{}, 1),
	}
	s := &Set{control: c, poller: &poller{control: c}}
	s.others = []client{s.poller, &sink{control: c, report: o.NewReporter(nil)}}
	for _, source := range o.Sources {
		for member := range source.Count {
			s.publishers = append(s.publishers, c.newPublisher(source, member))
		}
	}
	for _, observed := range o.Groups {
		if observed.Watched {
			continue
		}
		g := c.newConsumerGroup(observed)
		s.Consumers = append(s.Consumers, g)
		for _, member := range g.members {
			s.others = append(s.others, member)
		}
	}
	for _, r := range o.Replays {
		s.others = append(s.others, c.newShovel(r))
	}
	return s
}

// Connect opens every client's connection, which lasts until ctx ends.
func (s *Set) Connect(ctx context.Context, owner *link.Link) error {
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

// Launch starts every client. One that the broker refuses for good passes the reason to fail.
func (s *Set) Launch(ctx context.Context, fail func(error)) {
	s.Sending.Store(int64(len(s.publishers)))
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
			s.keepServing(s.publishing, s.StopSending, p, fail)
			p.finish()
			await.Signal(s.PublisherDone)
		})
	}
	s.othersRunning.Go(func() { s.probeWakes(ctx) })
}

// keepServing reconnects a client until it is done, which it reports, or no longer needed.
func (s *Set) keepServing(ctx context.Context, unneeded <-chan struct{}, c client, fail func(error)) (done bool) {
	connected := true
	err := link.Persist(ctx, func() error {
		if !connected {
			if await.IsClosed(unneeded) {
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
		fail(link.Explain("the broker ended a channel", err))
	}
	return done
}

const wakeProbe = 20 * time.Millisecond

// probeWakes measures how late this process's timers fire: what any stamp may be late by.
func (s *Set) probeWakes(ctx context.Context) {
	notes := s.NewReporter(nil).Notes
	timer := time.NewTimer(await.Never)
	for due := s.Now() + wakeProbe; s.mode() == working; due += wakeProbe {
		// A missed probe fires at once, so a stall weighs by its length.
		timer.Reset(due - s.Now())
		select {
		case <-timer.C:
			notes.Note(meter.WakeLag, due, s.Now())
		case <-ctx.Done():
			return
		}
	}
}
