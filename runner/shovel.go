package runner

import (
	"context"
	"math"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

const shovelPrefetch = 100

// shovel is the client that plays a replay. It moves as many messages as its queue
// held at the start, so that those which fail and are parked again stay parked.
type shovel struct {
	*scenarios.Replay
	witness
	from  *queue
	exits map[routing.Label]*flow

	in        *link
	out       *outbox[shovelled]
	remaining int // -1 until counted

	mu                  sync.Mutex
	moved               int64
	began, ended        time.Duration
	latency, unfinished result.Recorder
}

// replayOf is the replay that last moved a message, or nil.
func (r *run) replayOf(id messageID) *shovel {
	if len(r.shovels) == 0 {
		return nil
	}
	return r.replayedBy.get(id)
}

func (s *shovel) time(into *result.Recorder, d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	into.Record(d)
}

func (s *shovel) total(dist func(*result.Recorder) *result.Dist) *result.Replay {
	s.mu.Lock()
	defer s.mu.Unlock()
	out := &result.Replay{Moved: s.moved, Latency: latency(dist, []*result.Recorder{&s.latency}, []*result.Recorder{&s.unfinished})}
	if s.ended > 0 {
		out.Took = new(seconds(s.ended - s.began))
	}
	return out
}

type shovelled struct {
	tag  uint64
	flow *flow
}

func (r *run) newShovel(replay *scenarios.Replay) *shovel {
	r.replaying.Add(1)
	return &shovel{Replay: replay, witness: r.newWitness(), from: r.queues[replay.From], exits: map[routing.Label]*flow{}, remaining: -1}
}

func (s *shovel) connect(ctx context.Context) (err error) {
	if s.in, err = s.run.dialer.dial(ctx, "replay "+s.Name); err != nil {
		return err
	}
	if s.out, err = openOutbox[shovelled](ctx, s.run.dialer, "replay "+s.Name, s.run.republishReturned); err != nil {
		s.in.close()
	}
	return err
}

func (s *shovel) serve(context.Context) error {
	// What it holds unacked goes back to the queue, where the census finds it.
	defer s.in.close()
	defer s.out.close()
	select {
	case <-time.After(s.At - s.run.now()):
	case <-s.run.stopWorking:
		return nil
	}
	var inbox <-chan amqp.Delivery
	err := s.in.within(callTimeout, func() (err error) {
		if s.remaining < 0 {
			state, _, err := inspect(s.in, s.from.spec.name)
			if err != nil {
				return err
			}
			s.remaining, s.began = state.Messages, s.run.now()
		}
		if err := s.in.Qos(shovelPrefetch, 0, false); err != nil {
			return err
		}
		inbox, err = s.in.Consume(s.from.spec.name, consumerTag, false, false, false, false, nil)
		return err
	})
	if err == nil {
		err = s.move(inbox)
	}
	if err == nil {
		s.mu.Lock()
		if !isClosed(s.run.stopWorking) {
			s.ended = s.run.now()
		}
		s.mu.Unlock()
		s.run.replaying.Add(-1)
	}
	return err
}

// shovelIdle ends a replay whose queue ran dry early, by a TTL or another replay.
const shovelIdle = 2 * time.Second

func (s *shovel) move(inbox <-chan amqp.Delivery) error {
	pace := newPacer(schedule{{start: s.run.now().Seconds(), seconds: math.Inf(1), rate: s.Rate}}, 0, 1, nil)
	timer := time.NewTimer(never)
	for s.remaining > 0 {
		wait, next := pace.due-s.run.now(), inbox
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
			pace.advance()
			if err := s.forward(&d); err != nil {
				return err
			}
		case <-s.out.answered():
			if err := s.settle(); err != nil {
				return err
			}
		case <-timer.C:
			if next != nil && s.out.unconfirmed.size == 0 {
				if state, _, err := inspect(s.in, s.from.spec.name); err != nil || state.Messages == 0 {
					return err
				}
			}
		case <-s.run.stopWorking:
			return nil
		}
	}
	return nil
}

func (s *shovel) forward(d *amqp.Delivery) error {
	seen, ours := s.identify(d, s.from)
	if !ours {
		s.remaining--
		return nil
	}
	label := s.run.label(&seen, d.RoutingKey, d.Exchange, d.Headers)
	if s.exits[label] == nil {
		s.exits[label] = s.run.flows.of(s.run.topology.Replay(s.Replay, label))
	}
	f := s.exits[label]
	f.count.Add(1)
	s.run.move(seen.id, seen.cell, f)
	s.run.replayedBy.put(seen.id, s)
	message := amqp.Publishing{Body: d.Body, DeliveryMode: d.DeliveryMode, Priority: d.Priority}
	if seen.stripped = seen.stripped || !s.CopyHeaders; s.CopyHeaders {
		message.Headers = d.Headers
	}
	seen.round, seen.scheduled = seen.round+1, s.run.now()
	seen.write(d.Body)
	if t := s.run.tracer; t != nil {
		t.note(s.notes, event{at: s.run.now(), name: "replay", id: seen.id, fields: [3]string{s.from.traced.queue}})
	}
	s.run.startWait(s.notes, seen.id, stamp{flow: f, at: s.run.now(), expiration: noExpiration, round: seen.round})
	if err := s.out.publish(s.run.exchanges[s.To.Exchange], s.To.Key, &message, shovelled{d.DeliveryTag, f}); err != nil {
		return err
	}
	return s.out.wire.flush()
}

func (s *shovel) settle() error {
	moved, answer, _ := s.out.next()
	switch answer {
	case unanswered:
		return s.out.cause(amqp.ErrClosed)
	case nacked:
		moved.flow.nacked.Add(1)
		s.remaining--
		return s.in.Nack(moved.tag, false, true)
	default:
		s.remaining--
		s.mu.Lock()
		s.moved++
		s.mu.Unlock()
		return s.in.Ack(moved.tag, false)
	}
}
