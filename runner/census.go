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

// takeCensus empties every queue until all are quiet, since messages go on moving between them. It calls
// eachTick meanwhile, and returns nil only if it saw all that the broker had to show.
func (s *set) takeCensus(ctx context.Context, patience time.Duration, eachTick func()) error {
	s.setMode(counting)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- persist(ctx, func() error { return s.countQueues(ctx) }) }()

	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	seen, lastProgress := s.census.sightings.Load(), s.now()
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
		}
		s.meters.absorb() // keeps the notebooks small
		eachTick()
		if now := s.census.sightings.Load(); now != seen {
			seen, lastProgress = now, s.now()
		} else if s.now()-lastProgress > patience {
			cancel()
			return errors.Join(errors.New("the census made no progress"), <-done)
		}
	}
}

// censusAttempt is one try at the census, on connections of its own.
type censusAttempt struct {
	control    *control
	owner      *link
	links      []*link
	channels   int // open on the last of links
	subscribed map[*queue]bool
	collectors *errgroup.Group
	leave      chan struct{}
	// thorough is set once messages are missing: from then on, a queue's word that it is empty is not enough.
	thorough bool
}

func (s *set) countQueues(ctx context.Context) error {
	probe, err := s.dialer.dial(ctx, "census")
	if err != nil {
		return err
	}
	collectors, counting := errgroup.WithContext(ctx)
	attempt := &censusAttempt{control: s.control, owner: s.owner, links: []*link{probe}, subscribed: map[*queue]bool{}, collectors: collectors, leave: make(chan struct{})}
	err = attempt.untilQuiet(ctx, counting)
	close(attempt.leave)
	err = errors.Join(collectors.Wait(), err)
	for _, l := range attempt.links {
		l.close()
	}
	return err
}

func (c *censusAttempt) untilQuiet(ctx, counting context.Context) error {
	rounds, since := 0, c.control.now()
	for {
		seen := c.control.census.sightings.Load()
		waiting, err := c.round(ctx)
		if err != nil {
			return err
		}
		if !sleep(counting, censusPause) {
			return counting.Err()
		}
		if waiting > 0 || c.control.census.sightings.Load() != seen {
			rounds, since, c.thorough = 0, c.control.now(), c.thorough && c.control.anyMissing()
			continue
		}
		rounds++
		if rounds == 2 {
			if c.thorough = c.control.anyMissing(); !c.thorough {
				return nil
			}
		}
		quiet := lossQuiet
		if c.control.reconnected.Load() || len(c.control.plan.Faults) > 0 {
			quiet = disturbedQuiet
		}
		if rounds >= lossRounds && c.control.now()-since >= quiet {
			return nil
		}
	}
}

// round asks each queue what it holds, starts on those that hold anything, and returns the sum.
func (c *censusAttempt) round(ctx context.Context) (waiting int, err error) {
	sink, _, err := inspect(c.links[0], c.control.names.queue(sinkName))
	if err != nil {
		return 0, err
	}
	waiting = sink.Messages
	if err := c.control.inspectSpill(c.links[0]); err != nil {
		return 0, err
	}
	for _, q := range c.control.queueList {
		l := c.links[0]
		if q.Exclusive {
			if l = c.owner; q.consumed {
				continue // only its consumer may ask, and that one is counting
			}
			if l.connection.IsClosed() {
				q.gone.Store(true)
				continue
			}
		}
		state, exists, err := inspect(l, c.control.specs[q.index].name)
		if err != nil {
			return 0, err
		}
		if !exists {
			q.gone.Store(true)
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

func (c *censusAttempt) start(ctx context.Context, q *queue) error {
	l := c.links[len(c.links)-1]
	if q.Exclusive {
		l = c.owner
	} else if c.channels++; c.channels >= int(l.connection.Config.ChannelMax)-1 {
		var err error
		if l, err = c.control.dialer.dial(ctx, "census"); err != nil {
			return err
		}
		c.links, c.channels = append(c.links, l), 1
	}
	collector, err := c.control.subscribe(l, c.control.specs[q.index].name)
	if err != nil {
		return err
	}
	c.subscribed[q] = true
	report := c.control.newReporter(nil)
	q.subscribers.Add(1)
	c.collectors.Go(func() error {
		defer q.subscribers.Add(-1)
		return collector.collect(c.leave, func(d *amqp.Delivery) { report.counted(c.control.read(d, new(delivery)), q) })
	})
	return nil
}
