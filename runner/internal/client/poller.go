package client

import (
	"context"
	"errors"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"
	"dlxbench/scenarios"
)

const (
	// PollLead is how long before each sample the depths are read.
	PollLead = 30 * time.Millisecond
	// pollsPerTick keeps the polling of many queues from becoming a load of its own.
	pollsPerTick = 100
)

// poller is the client that reads queue depths. Its answers also show that the broker is alive.
type poller struct {
	control *control
	link    *link.Link
	next    int
}

func (p *poller) connect(ctx context.Context) (err error) {
	p.link, err = p.control.dialer.Dial(ctx, "depths")
	return err
}

func (p *poller) serve(context.Context) error {
	defer p.link.Close()
	for {
		select {
		case <-time.After(observe.Tick - (p.control.Now()+PollLead)%observe.Tick):
		case <-p.control.stopPolling:
			p.pollLast()
			return nil
		}
		if err := p.pollSome(); err != nil {
			for _, q := range p.control.Polled() {
				q.ForgetDepth()
			}
			return err
		}
	}
}

func (p *poller) pollSome() error {
	c, queues := p.control, p.control.Polled()
	p.next %= max(len(queues), 1)
	if len(queues) == 0 || c.Backlog.SinkBusy(c.Now()) {
		if err := c.inspectSpill(p.link); err != nil && (len(queues) == 0 || !errors.Is(err, link.ErrQueueDown)) {
			return err
		}
		if c.LastContact.Store(int64(c.Now())); len(queues) == 0 {
			c.PollRounds.Add(1)
		}
	}
	limit := pollsPerTick
	if await.IsClosed(c.StopSending) {
		limit = len(queues) // the load is over, and the drain waits for whole rounds
	}
	for range min(limit, len(queues)-p.next) {
		q := queues[p.next]
		if p.next++; p.next == len(queues) {
			p.next = 0
			defer c.PollRounds.Add(1)
		}
		if err := p.poll(q); err != nil {
			return err
		}
	}
	return nil
}

// pollLast takes the final depths. The census counts what it cannot.
func (p *poller) pollLast() {
	defer await.Signal(p.control.finalDepths)
	for _, q := range p.control.Polled() {
		if p.poll(q) != nil {
			return
		}
		q.KeepDepth()
	}
}

func (p *poller) poll(q *observe.Queue) error {
	asked := p.control.Now()
	state, exists, err := link.Inspect(p.link, p.control.Names.Queue(q.Name))
	// A quorum queue with no leader answers that it has no messages and no consumers.
	leaderless := q.Type == scenarios.Quorum && state.Messages == 0 && state.Consumers == 0 && q.Subscribers.Load() > 0
	if err != nil || leaderless {
		if q.ForgetDepth(); errors.Is(err, link.ErrQueueDown) {
			return nil
		}
		return err
	}
	now := p.control.Now()
	p.control.LastContact.Store(int64(now))
	q.Gone.Store(!exists)
	p.control.NoteDepth(q, int64(state.Messages), (asked+now)/2)
	return nil
}

// inspectSpill learns whether a policy's limit has discarded anything from the sink.
func (c *control) inspectSpill(l *link.Link) error {
	state, _, err := link.Inspect(l, c.Names.Queue(namespace.SpillName))
	if state.Messages > 0 {
		c.Census.SinkLimited.Store(true)
		c.Census.SinkMissed.Store(true)
	}
	return err
}
