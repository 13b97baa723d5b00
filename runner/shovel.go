package runner

import (
	"context"
	"math"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const shovelPrefetch = 100

// shovel is the client that plays a replay. It moves as many messages as its queue
// held at the start, so that those which fail and are parked again stay parked.
type shovel struct {
	*replay
	control *control
	report  *reporter
	queue   string // the broker's name for From

	in        *link
	out       *outbox[shovelled]
	remaining int // -1 until counted
	moved     int64
}

type shovelled struct {
	tag uint64
	move
}

func (c *control) newShovel(r *replay) *shovel {
	c.replaying.Add(1)
	return &shovel{replay: r, control: c, report: c.newReporter(nil), queue: c.names.queue(r.From), remaining: -1}
}

func (s *shovel) connect(ctx context.Context) (err error) {
	if s.in, err = s.control.dialer.dial(ctx, "replay "+s.Name); err != nil {
		return err
	}
	if s.out, err = openOutbox[shovelled](ctx, s.control.dialer, "replay "+s.Name, s.control.returnedRepublish); err != nil {
		s.in.close()
	}
	return err
}

func (s *shovel) serve(context.Context) error {
	// What it holds unacked goes back to the queue, where the census finds it.
	defer s.in.close()
	defer s.out.close()
	select {
	case <-time.After(s.At - s.control.now()):
	case <-s.control.stopWorking:
		return nil
	}
	var inbox <-chan amqp.Delivery
	err := s.in.within(callTimeout, func() (err error) {
		if s.remaining < 0 {
			state, _, err := inspect(s.in, s.queue)
			if err != nil {
				return err
			}
			s.remaining = state.Messages
		}
		if err := s.in.Qos(shovelPrefetch, 0, false); err != nil {
			return err
		}
		inbox, err = s.in.Consume(s.queue, consumerTag, false, false, false, false, nil)
		return err
	})
	if err == nil {
		err = s.shovelAll(inbox)
	}
	if err == nil {
		s.control.replayMoved(s.replay, s.moved, !isClosed(s.control.stopWorking))
		s.control.replaying.Add(-1)
	}
	return err
}

// shovelIdle ends a replay whose queue ran dry early, by a TTL or another replay.
const shovelIdle = 2 * time.Second

func (s *shovel) shovelAll(inbox <-chan amqp.Delivery) error {
	pacer := newPacer(schedule{{start: s.control.now().Seconds(), seconds: math.Inf(1), rate: s.Rate}}, 0, 1, nil)
	timer := time.NewTimer(never)
	for s.remaining > 0 {
		wait, next := pacer.due-s.control.now(), inbox
		if wait > 0 || s.remaining == s.out.unconfirmed.size {
			next = nil
		}
		if wait <= 0 {
			wait = shovelIdle
		}
		timer.Reset(wait)
		select {
		case d, open := <-next:
			if !open {
				return errCancelled
			}
			pacer.advance()
			if err := s.forward(&d); err != nil {
				return err
			}
		case <-s.out.answered():
			if err := s.settle(); err != nil {
				return err
			}
		case <-timer.C:
			if next != nil && s.out.unconfirmed.size == 0 {
				if state, _, err := inspect(s.in, s.queue); err != nil || state.Messages == 0 {
					return err
				}
			}
		case <-s.control.stopWorking:
			return nil
		}
	}
	return nil
}

func (s *shovel) forward(d *amqp.Delivery) error {
	next, written, ours := s.report.replayed(s.replay, s.control.read(d, new(delivery)))
	if !ours {
		s.remaining--
		return nil
	}
	next.write(d.Body)
	message := amqp.Publishing{Body: d.Body, DeliveryMode: d.DeliveryMode, Priority: d.Priority}
	if s.CopyHeaders {
		message.Headers = d.Headers
	}
	if err := s.out.publish(s.control.exchanges[s.To.Exchange], s.To.Key, &message, shovelled{d.DeliveryTag, written}); err != nil {
		return err
	}
	return s.out.wire.flush()
}

func (s *shovel) settle() error {
	sent, a, _ := s.out.next()
	if a == unanswered {
		return s.out.cause(amqp.ErrClosed)
	}
	s.remaining--
	if s.report.republished(&sent.move, a, false); a == nacked {
		return s.in.Nack(sent.tag, false, true)
	}
	s.moved++
	s.control.replayMoved(s.replay, s.moved, false)
	return s.in.Ack(sent.tag, false)
}
