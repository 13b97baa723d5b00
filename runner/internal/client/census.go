package client

import (
	"context"
	"errors"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"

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

// TakeCensus empties every queue until all are quiet, since messages go on moving between them. It calls
// eachTick meanwhile, and returns nil only if it saw all that the broker had to show.
func (s *Set) TakeCensus(ctx context.Context, patience time.Duration, eachTick func()) error {
	s.setMode(counting)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- link.Persist(ctx, func() error { return s.countQueues(ctx) }) }()

	ticker := time.NewTicker(observe.Tick)
	defer ticker.Stop()
	seen, lastProgress := s.Census.Sightings.Load(), s.Now()
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
		}
		s.Meters.Absorb() // keeps the notebooks small
		eachTick()
		if now := s.Census.Sightings.Load(); now != seen {
			seen, lastProgress = now, s.Now()
		} else if s.Now()-lastProgress > patience {
			cancel()
			return errors.Join(errors.New("the census made no progress"), <-done)
		}
	}
}

// censusAttempt is one try at the census, on connections of its own.
type censusAttempt struct {
	control    *control
	owner      *link.Link
	links      []*link.Link
	channels   int // open on the last of links
	subscribed map[*observe.Queue]bool
	collectors *errgroup.Group
	leave      chan struct{}
	// thorough is set once messages are missing: from then on, a queue's word that it is empty is not enough.
	thorough bool
}

func (s *Set) countQueues(ctx context.Context) error {
	probe, err := s.dialer.Dial(ctx, "census")
	if err != nil {
		return err
	}
	collectors, counting := errgroup.WithContext(ctx)
	attempt := &censusAttempt{control: s.control, owner: s.owner, links: []*link.Link{probe}, subscribed: map[*observe.Queue]bool{}, collectors: collectors, leave: make(chan struct{})}
	err = attempt.untilQuiet(ctx, counting)
	close(attempt.leave)
	err = errors.Join(collectors.Wait(), err)
	for _, l := range attempt.links {
		l.Close()
	}
	return err
}

func (c *censusAttempt) untilQuiet(ctx, counting context.Context) error {
	rounds, since := 0, c.control.Now()
	for {
		seen := c.control.Census.Sightings.Load()
		waiting, err := c.round(ctx)
		if err != nil {
			return err
		}
		if !await.Sleep(counting, censusPause) {
			return counting.Err()
		}
		if waiting > 0 || c.control.Census.Sightings.Load() != seen {
			rounds, since, c.thorough = 0, c.control.Now(), c.thorough && c.control.AnyMissing()
			continue
		}
		rounds++
		if rounds == 2 {
			if c.thorough = c.control.AnyMissing(); !c.thorough {
				return nil
			}
		}
		quiet := lossQuiet
		if c.control.reconnected.Load() || len(c.control.Plan.Faults) > 0 {
			quiet = disturbedQuiet
		}
		if rounds >= lossRounds && c.control.Now()-since >= quiet {
			return nil
		}
	}
}

// round asks each queue what it holds, starts on those that hold anything, and returns the sum.
func (c *censusAttempt) round(ctx context.Context) (waiting int, err error) {
	sink, _, err := link.Inspect(c.links[0], c.control.Names.Queue(namespace.SinkName))
	if err != nil {
		return 0, err
	}
	waiting = sink.Messages
	if err := c.control.inspectSpill(c.links[0]); err != nil {
		return 0, err
	}
	for _, q := range c.control.Queues() {
		l := c.links[0]
		if q.Exclusive {
			if l = c.owner; q.Consumed() {
				continue // only its consumer may ask, and that one is counting
			}
			if l.Connection.IsClosed() {
				q.Gone.Store(true)
				continue
			}
		}
		state, exists, err := link.Inspect(l, c.control.Names.Queue(q.Name))
		if err != nil {
			return 0, err
		}
		if !exists {
			q.Gone.Store(true)
			continue
		}
		waiting += state.Messages
		if c.thorough && q.DelayedRetry != nil && state.Messages == 0 {
			if err := c.countDelayed(l, q); err != nil {
				return 0, err
			}
		}
		// A quorum queue with no leader says that it is empty, and a consumer that the broker has not
		// yet missed holds messages out of sight. Either shows in a count of consumers that is not ours.
		mustSubscribe := c.thorough && q.Type == scenarios.Quorum
		if c.thorough && int64(state.Consumers) != q.Subscribers.Load() {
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

// countDelayed purges a queue, since that alone counts the messages that it still delays, however long they have left.
func (c *censusAttempt) countDelayed(l *link.Link, q *observe.Queue) error {
	return l.Within(link.CallTimeout, func() error {
		count, err := l.QueuePurge(c.control.Names.Queue(q.Name), false)
		q.Purged.Add(int64(count))
		return err
	})
}

func (c *censusAttempt) start(ctx context.Context, q *observe.Queue) error {
	l := c.links[len(c.links)-1]
	if q.Exclusive {
		l = c.owner
	} else if c.channels++; c.channels >= int(l.Connection.Config.ChannelMax)-1 {
		var err error
		if l, err = c.control.dialer.Dial(ctx, "census"); err != nil {
			return err
		}
		c.links, c.channels = append(c.links, l), 1
	}
	collector, err := c.control.subscribe(l, c.control.Names.Queue(q.Name))
	if err != nil {
		return err
	}
	c.subscribed[q] = true
	report := c.control.NewReporter(nil)
	q.Subscribers.Add(1)
	c.collectors.Go(func() error {
		defer q.Subscribers.Add(-1)
		return collector.collect(c.leave, func(d *amqp.Delivery) { report.Counted(c.control.Read(d, new(observe.Delivery)), q) })
	})
	return nil
}
