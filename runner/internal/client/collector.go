package client

import (
	"context"
	"time"

	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"

	amqp "github.com/rabbitmq/amqp091-go"
)

// collector empties a queue: the sink during a run, and any queue in the census.
type collector struct {
	link     *link.Link
	channel  *amqp.Channel
	inbox    <-chan amqp.Delivery
	prefetch int
	autoAck  bool
}

// subscribe consumes with a prefetch that keeps a few megabytes in flight, whatever the queue holds.
func (c *control) subscribe(l *link.Link, queue string) (collector, error) {
	sub := collector{link: l, prefetch: min(max(int((4<<20)/c.Backlog.LargestBody), 4), 2048)}
	err := l.Within(link.CallTimeout, func() (err error) {
		if sub.channel, err = l.Connection.Channel(); err != nil {
			return err
		}
		if err := sub.channel.Qos(sub.prefetch, 0, false); err != nil {
			return err
		}
		sub.inbox, err = sub.channel.Consume(queue, consumerTag, false, false, false, false, nil)
		return err
	})
	return sub, err
}

// collect passes each delivery to take until leave is closed. When it returns nil,
// take has had everything that the broker sent.
func (c collector) collect(leave <-chan struct{}, take func(*amqp.Delivery)) error {
	// A broker closes a channel that leaves a delivery unacked for long.
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	var d amqp.Delivery
	for unacked := 0; ; {
		var open bool
		select {
		case d, open = <-c.inbox:
			if !open {
				return errCancelled
			}
			take(&d)
			if unacked++; unacked < c.prefetch/4 {
				continue
			}
		case <-ticker.C:
		case <-leave:
			return c.finish(take)
		}
		if unacked > 0 && !c.autoAck {
			if err := c.channel.Ack(d.DeliveryTag, true); err != nil {
				return err
			}
		}
		unacked = 0
	}
}

// finish cancels the consumer. The broker's answer comes after its last delivery.
func (c collector) finish(take func(*amqp.Delivery)) error {
	if err := c.link.Within(leaveTimeout, func() error { return c.channel.Cancel(consumerTag, false) }); err != nil {
		return err
	}
	for d := range c.inbox {
		take(&d)
	}
	if c.autoAck {
		return nil
	}
	// What went back to a wait queue would expire from it, and be met again in the next.
	return c.channel.Ack(0, true)
}

// sink is the client that consumes the run's private sink.
type sink struct {
	control *control
	report  *observe.Reporter
	collector
}

func (s *sink) connect(ctx context.Context) error {
	l, err := s.control.dialer.Dial(ctx, "sink")
	if err != nil {
		return err
	}
	if s.collector, err = s.control.subscribe(l, s.control.Names.Queue(namespace.SinkName)); err != nil {
		l.Close()
	}
	return err
}

func (s *sink) serve(context.Context) error {
	defer s.link.Close()
	err := s.collect(s.control.leave, func(d *amqp.Delivery) { s.report.Sunk(s.control.Read(d, new(observe.Delivery))) })
	if err != nil {
		s.control.Census.SinkMissed.Store(true)
	}
	return err
}
