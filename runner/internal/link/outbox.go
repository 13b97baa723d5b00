package link

import (
	"context"
	"sync"

	"dlxbench/runner/internal/field"
	"dlxbench/runner/internal/fifo"
	"dlxbench/runner/internal/ledger"

	amqp "github.com/rabbitmq/amqp091-go"
)

// Outbox publishes with confirms and never waits for one. Each publish has a note of type T
// that comes back with its answer, in the order of sending.
type Outbox[T any] struct {
	*Link
	Unconfirmed fifo.Ring[sent[T]]
	listeners   sync.WaitGroup
}

type sent[T any] struct {
	confirmation *amqp.DeferredConfirmation
	Note         T
}

// OpenOutbox connects. It calls returned, from another goroutine, for each publish that reached no queue.
func OpenOutbox[T any](ctx context.Context, d *Dialer, purpose string, returned func(*amqp.Return)) (*Outbox[T], error) {
	l, err := d.Dial(ctx, purpose)
	if err != nil {
		return nil, err
	}
	if err := l.Within(CallTimeout, func() error { return l.Confirm(false) }); err != nil {
		l.Close()
		return nil, err
	}
	o := &Outbox[T]{Link: l}
	returns := l.NotifyReturn(make(chan amqp.Return, 16))
	notices := l.Connection.NotifyBlocked(make(chan amqp.Blocking, 4))
	o.listeners.Go(func() { d.Blocked.follow(notices) })
	o.listeners.Go(func() {
		for r := range returns {
			returned(&r)
		}
	})
	return o, nil
}

// Publish holds the message back until the wire is flushed. It may have its own headers or these, and not both.
func (o *Outbox[T]) Publish(exchange, key string, message *amqp.Publishing, headers field.Draft, note T) error {
	o.Wire.corkWith(headers)
	// Deferred confirmations, because NotifyPublish reports some nacks as acks.
	confirmation, err := o.PublishWithDeferredConfirm(exchange, key, true, false, *message)
	if err != nil {
		return o.Cause(err)
	}
	o.Unconfirmed.Push(sent[T]{confirmation, note})
	return nil
}

// Answered is ready when next has something; it is nil while nothing is unconfirmed.
func (o *Outbox[T]) Answered() <-chan struct{} {
	if o == nil || o.Unconfirmed.Size == 0 {
		return nil
	}
	return o.Unconfirmed.First().confirmation.Done()
}

// Next returns the oldest publish if it has its answer.
func (o *Outbox[T]) Next() (note T, a ledger.Answer, ok bool) {
	select {
	case <-o.Answered():
	default:
		return note, ledger.Unanswered, false
	}
	oldest := o.Unconfirmed.Pop()
	switch {
	case oldest.confirmation.Acked():
		return oldest.Note, ledger.Confirmed, true
	case o.IsClosed(): // closing reads like a nack
		return oldest.Note, ledger.Unanswered, true
	default:
		return oldest.Note, ledger.Nacked, true
	}
}

// Close ends the connection; every publish then has its answer, and every return was seen.
func (o *Outbox[T]) Close() {
	o.Link.Close()
	o.listeners.Wait()
}
