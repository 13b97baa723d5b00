package runner

import (
	"context"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"
)

// outbox publishes with confirms and never waits for one. Each publish has a note of type T
// that comes back with its answer, in the order of sending.
type outbox[T any] struct {
	*link
	unconfirmed ring[sent[T]]
	listeners   sync.WaitGroup
}

type sent[T any] struct {
	confirmation *amqp.DeferredConfirmation
	note         T
}

// openOutbox connects. It calls returned, from another goroutine, for each publish that reached no queue.
func openOutbox[T any](ctx context.Context, d *dialer, purpose string, returned func(*amqp.Return)) (*outbox[T], error) {
	l, err := d.dial(ctx, purpose)
	if err != nil {
		return nil, err
	}
	if err := l.within(callTimeout, func() error { return l.Confirm(false) }); err != nil {
		l.close()
		return nil, err
	}
	o := &outbox[T]{link: l}
	returns := l.NotifyReturn(make(chan amqp.Return, 16))
	notices := l.connection.NotifyBlocked(make(chan amqp.Blocking, 4))
	o.listeners.Go(func() { d.blocked.follow(notices) })
	o.listeners.Go(func() {
		for r := range returns {
			returned(&r)
		}
	})
	return o, nil
}

// publish holds the message back until the wire is flushed.
func (o *outbox[T]) publish(exchange, key string, message *amqp.Publishing, note T) error {
	o.wire.cork()
	// Deferred confirmations, because NotifyPublish reports some nacks as acks.
	confirmation, err := o.PublishWithDeferredConfirm(exchange, key, true, false, *message)
	if err != nil {
		return o.cause(err)
	}
	o.unconfirmed.push(sent[T]{confirmation, note})
	return nil
}

// answered is ready when next has something; it is nil while nothing is unconfirmed.
func (o *outbox[T]) answered() <-chan struct{} {
	if o == nil || o.unconfirmed.size == 0 {
		return nil
	}
	return o.unconfirmed.first().confirmation.Done()
}

// next returns the oldest publish if it has its answer.
func (o *outbox[T]) next() (note T, a answer, ok bool) {
	select {
	case <-o.answered():
	default:
		return note, unanswered, false
	}
	oldest := o.unconfirmed.pop()
	switch {
	case oldest.confirmation.Acked():
		return oldest.note, confirmed, true
	case o.IsClosed(): // closing reads like a nack
		return oldest.note, unanswered, true
	default:
		return oldest.note, nacked, true
	}
}

// close ends the connection; every publish then has its answer, and every return was seen.
func (o *outbox[T]) close() {
	o.link.close()
	o.listeners.Wait()
}
