package client

import (
	"context"
	"math"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/field"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/pace"

	amqp "github.com/rabbitmq/amqp091-go"
)

const shovelPrefetch = 100

// shovel is the client that plays a replay. It moves as many messages as its queue
// held at the start, so that those which fail and are parked again stay parked.
type shovel struct {
	*observe.Replay
	control *control
	report  *observe.Reporter
	queue   string // the broker's name for From

	in        *link.Link
	out       *link.Outbox[shovelled]
	remaining int // -1 until counted
	moved     int64
}

type shovelled struct {
	tag uint64
	observe.Move
}

func (c *control) newShovel(r *observe.Replay) *shovel {
	c.replaying.Add(1)
	return &shovel{Replay: r, control: c, report: c.NewReporter(nil), queue: c.Names.Queue(r.From), remaining: -1}
}

func (s *shovel) connect(ctx context.Context) (err error) {
	if s.in, err = s.control.dialer.Dial(ctx, "replay "+s.Name); err != nil {
		return err
	}
	if s.out, err = link.OpenOutbox[shovelled](ctx, s.control.dialer, "replay "+s.Name, s.control.returnedRepublish); err != nil {
		s.in.Close()
	}
	return err
}

func (s *shovel) serve(context.Context) error {
	// What it holds unacked goes back to the queue, where the census finds it.
	defer s.in.Close()
	defer s.out.Close()
	select {
	case <-time.After(s.At - s.control.Now()):
	case <-s.control.stopWorking:
		return nil
	}
	var inbox <-chan amqp.Delivery
	err := s.in.Within(link.CallTimeout, func() (err error) {
		if s.remaining < 0 {
			state, _, err := link.Inspect(s.in, s.queue)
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
		s.control.ReplayMoved(s.Replay, s.moved, !await.IsClosed(s.control.stopWorking))
		s.control.replaying.Add(-1)
	}
	return err
}

// shovelIdle ends a replay whose queue ran dry early, by a TTL or another replay.
const shovelIdle = 2 * time.Second

func (s *shovel) shovelAll(inbox <-chan amqp.Delivery) error {
	pacer := new(pace.Pacer) // the first message is due at once
	timer := time.NewTimer(await.Never)
	for s.remaining > 0 {
		wait, next := pacer.Due-s.control.Now(), inbox
		if wait > 0 || s.remaining == s.out.Unconfirmed.Size {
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
			if err := s.forward(&d); err != nil {
				return err
			}
			if pacer.Number == 0 { // the schedule starts here, or a queue that is slow to begin would cause a burst
				pacer = pace.NewPacer(pace.Schedule{{Start: s.control.Now().Seconds(), Seconds: math.Inf(1), Rate: s.Rate}}, 0, 1, nil)
			}
			pacer.Advance()
		case <-s.out.Answered():
			if err := s.settle(); err != nil {
				return err
			}
		case <-timer.C:
			if next != nil && s.out.Unconfirmed.Size == 0 {
				if state, _, err := link.Inspect(s.in, s.queue); err != nil || state.Messages == 0 {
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
	next, written, ours := s.report.Replayed(s.Replay, s.control.Read(d, new(observe.Delivery)))
	if !ours {
		s.remaining--
		return nil
	}
	message := envelope.Forwarded(d)
	var headers field.Draft
	if s.CopyHeaders {
		own, _ := link.Content(d.Headers, d.Body)
		headers.Reset(own)
	}
	s.control.Remark(next, message.Body, &headers)
	if err := s.out.Publish(s.control.Names.Exchange(s.To.Exchange), s.To.Key, &message, headers, shovelled{d.DeliveryTag, written}); err != nil {
		return err
	}
	return s.out.Wire.Flush()
}

func (s *shovel) settle() error {
	sent, a, _ := s.out.Next()
	if a == ledger.Unanswered {
		return s.out.Cause(amqp.ErrClosed)
	}
	s.remaining--
	if s.report.Republished(&sent.Move, a, false); a == ledger.Nacked {
		return s.in.Nack(sent.tag, false, true)
	}
	s.moved++
	s.control.ReplayMoved(s.Replay, s.moved, false)
	return s.in.Ack(sent.tag, false)
}
