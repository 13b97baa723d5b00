package runner

import (
	"context"
	"errors"
	"time"

	"dlxbench/scenarios"
)

const (
	// pollLead is how long before each sample the depths are read.
	pollLead = 30 * time.Millisecond
	// pollsPerTick keeps the polling of many queues from becoming a load of its own.
	pollsPerTick = 100
)

// poller is the client that reads queue depths. Its answers also show that the broker is alive.
type poller struct {
	control *control
	queues  []*queue
	link    *link
	next    int
}

func (p *poller) connect(ctx context.Context) (err error) {
	p.link, err = p.control.dialer.dial(ctx, "depths")
	return err
}

func (p *poller) serve(context.Context) error {
	defer p.link.close()
	for {
		select {
		case <-time.After(tick - (p.control.now()+pollLead)%tick):
		case <-p.control.stopPolling:
			p.pollLast()
			return nil
		}
		if err := p.pollSome(); err != nil {
			for _, q := range p.queues {
				q.forgetDepth()
			}
			return err
		}
	}
}

func (p *poller) pollSome() error {
	c := p.control
	if len(p.queues) == 0 || c.backlog.sinkBusy(c.now()) {
		if err := c.inspectSpill(p.link); err != nil && (len(p.queues) == 0 || !errors.Is(err, errQueueDown)) {
			return err
		}
		if c.lastContact.Store(int64(c.now())); len(p.queues) == 0 {
			c.pollRounds.Add(1)
		}
	}
	limit := pollsPerTick
	if isClosed(c.stopSending) {
		limit = len(p.queues) // the load is over, and the drain waits for whole rounds
	}
	for range min(limit, len(p.queues)-p.next) {
		q := p.queues[p.next]
		if p.next++; p.next == len(p.queues) {
			p.next = 0
			defer c.pollRounds.Add(1)
		}
		if err := p.poll(q); err != nil {
			return err
		}
	}
	return nil
}

// pollLast takes the final depths. The census counts what it cannot.
func (p *poller) pollLast() {
	defer signal(p.control.finalDepths)
	for _, q := range p.queues {
		if p.poll(q) != nil {
			return
		}
		q.keepDepth()
	}
}

func (p *poller) poll(q *queue) error {
	asked := p.control.now()
	state, exists, err := inspect(p.link, p.control.specs[q.index].name)
	// A quorum queue with no leader answers that it has no messages and no consumers.
	leaderless := q.Type == scenarios.Quorum && state.Messages == 0 && state.Consumers == 0 && q.subscribers.Load() > 0
	if err != nil || leaderless {
		if q.forgetDepth(); errors.Is(err, errQueueDown) {
			return nil
		}
		return err
	}
	now := p.control.now()
	p.control.lastContact.Store(int64(now))
	q.gone.Store(!exists)
	p.control.noteDepth(q, int64(state.Messages), (asked+now)/2)
	return nil
}

// inspectSpill learns whether a policy's limit has discarded anything from the sink.
func (c *control) inspectSpill(l *link) error {
	state, _, err := inspect(l, c.names.queue(spillName))
	if state.Messages > 0 {
		c.census.sinkLimited.Store(true)
		c.census.sinkMissed.Store(true)
	}
	return err
}
