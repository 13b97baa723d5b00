package runner

import (
	"context"
	"errors"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/errgroup"

	"dlxbench/scenarios"
)

const (
	censusPause = 20 * time.Millisecond
	// While messages are missing, all queues must stay quiet for this long before they count as lost:
	// a dead letter between two queues is in neither.
	lossQuiet = time.Second
	// After a lost connection or a fault they must stay quiet for longer: the broker may still be recovering.
	disturbedQuiet = 5 * time.Second
	lossRounds     = 5
	leaveTimeout   = 10 * time.Second
)

// census empties every queue until all are quiet, since messages go on moving between them.
// It returns nil only if it saw all that the broker had to show.
func (r *run) census(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- persist(ctx, func() error { return r.countQueues(ctx) }) }()

	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	seen, lastProgress := r.sightings.Load(), r.now()
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
		}
		r.meters.absorb() // keeps the notebooks small
		r.report(nil)
		if now := r.sightings.Load(); now != seen {
			seen, lastProgress = now, r.now()
		} else if r.now()-lastProgress > r.options.Patience {
			cancel()
			return errors.Join(errors.New("the census made no progress"), <-done)
		}
	}
}

// roll is one try at the census, on connections of its own.
type roll struct {
	run        *run
	links      []*link
	channels   int // open on the last of links
	subscribed map[*queue]bool
	collectors *errgroup.Group
	leave      chan struct{}
	// thorough is set once messages are missing: from then on, a queue's word that it is empty is not enough.
	thorough bool
}

func (r *run) countQueues(ctx context.Context) error {
	probe, err := r.dialer.dial(ctx, "census")
	if err != nil {
		return err
	}
	collectors, counting := errgroup.WithContext(ctx)
	roll := &roll{run: r, links: []*link{probe}, subscribed: map[*queue]bool{}, collectors: collectors, leave: make(chan struct{})}
	err = roll.untilQuiet(ctx, counting)
	close(roll.leave)
	err = errors.Join(collectors.Wait(), err)
	for _, l := range roll.links {
		l.close()
	}
	return err
}

func (c *roll) untilQuiet(ctx, counting context.Context) error {
	rounds, since := 0, c.run.now()
	for {
		seen := c.run.sightings.Load()
		waiting, err := c.round(ctx)
		if err != nil {
			return err
		}
		if !sleep(counting, censusPause) {
			return counting.Err()
		}
		if waiting > 0 || c.run.sightings.Load() != seen {
			rounds, since, c.thorough = 0, c.run.now(), c.thorough && c.run.anyMissing()
			continue
		}
		rounds++
		if rounds == 2 {
			if c.thorough = c.run.anyMissing(); !c.thorough {
				return nil
			}
		}
		quiet := lossQuiet
		if c.run.reconnected.Load() || len(c.run.plan.Faults) > 0 {
			quiet = disturbedQuiet
		}
		if rounds >= lossRounds && c.run.now()-since >= quiet {
			return nil
		}
	}
}

// round asks each queue what it holds, starts on those that hold anything, and returns the sum.
func (c *roll) round(ctx context.Context) (waiting int, err error) {
	sink, _, err := inspect(c.links[0], c.run.names.queue(sinkName))
	if err != nil {
		return 0, err
	}
	waiting = sink.Messages
	if err := c.run.inspectSpill(c.links[0]); err != nil {
		return 0, err
	}
	for _, q := range c.run.queueList {
		l := c.links[0]
		if q.Exclusive {
			if l = c.run.owner; len(c.run.topology.Consumers(q.Name)) > 0 {
				continue // only its consumer may ask, and that one is counting
			}
			if l.connection.IsClosed() {
				q.markGone()
				continue
			}
		}
		state, exists, err := inspect(l, q.spec.name)
		if err != nil {
			return 0, err
		}
		if !exists {
			q.markGone()
			continue
		}
		waiting += state.Messages
		// A quorum queue with no leader says that it is empty, and a consumer that the broker has not
		// yet missed holds messages out of sight. Either shows in a count of consumers that is not ours.
		mustSubscribe := c.thorough && q.Type == scenarios.Quorum
		if c.thorough && int64(state.Consumers) != q.subscribers.Load() {
			waiting++
		}
		if (state.Messages > 0 || mustSubscribe) && !c.subscribed[q] {
			if err := c.start(ctx, q); err != nil {
				return 0, err
			}
		}
	}
	return waiting, nil
}

func (c *roll) start(ctx context.Context, q *queue) error {
	l := c.links[len(c.links)-1]
	if q.Exclusive {
		l = c.run.owner
	} else if c.channels++; c.channels >= int(l.connection.Config.ChannelMax)-1 {
		var err error
		if l, err = c.run.dialer.dial(ctx, "census"); err != nil {
			return err
		}
		c.links, c.channels = append(c.links, l), 1
	}
	collector, err := c.run.subscribe(l, q.spec.name)
	if err != nil {
		return err
	}
	c.subscribed[q] = true
	w := c.run.newWitness()
	q.subscribers.Add(1)
	c.collectors.Go(func() error {
		defer q.subscribers.Add(-1)
		return collector.collect(c.leave, func(d *amqp.Delivery) { w.counted(d, q) })
	})
	return nil
}

func (r *run) anyMissing() bool {
	for _, e := range r.ledger.all() {
		if !e.accounted() {
			return true
		}
	}
	return false
}
