package namespace

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"dlxbench/runner/internal/link"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	// adminChannels work side by side, since each durable object costs the broker a disk write.
	adminChannels  = 8
	removalTimeout = 10 * time.Second
)

// Declare makes all but the exclusive queues that their consumers own, and counts them in done. It returns false if the broker has nothing of the run.
func (b Blueprint) Declare(l *link.Link, consumed func(queue int) bool, done *atomic.Int64) (declared bool, err error) {
	// One exchange goes first: a user who may not declare may not delete either, and has left nothing.
	if err := (Blueprint{exchanges: b.exchanges[:1]}).declareExchanges(l); err != nil {
		return !link.HasCode(err, amqp.AccessRefused), err
	}
	if err := (Blueprint{exchanges: b.exchanges[1:]}).declareExchanges(l); err != nil {
		return true, err
	}
	var queues []QueueSpec
	for i, spec := range b.Queues {
		if !spec.exclusive || !consumed(i) {
			queues = append(queues, spec)
		}
	}
	return true, link.Each(l, adminChannels, queues, func(channel *amqp.Channel, q QueueSpec) error {
		defer done.Add(1)
		return q.Declare(channel)
	})
}

func (b Blueprint) declareExchanges(l *link.Link) error {
	err := link.Each(l, adminChannels, b.exchanges, func(channel *amqp.Channel, e exchangeSpec) error {
		if e.exists {
			return nil
		}
		return channel.ExchangeDeclare(e.name, e.kind, true, false, false, false, e.arguments)
	})
	if err != nil {
		return err
	}
	return link.Each(l, adminChannels, b.exchanges, func(channel *amqp.Channel, e exchangeSpec) error {
		for _, binding := range e.bindings {
			if err := channel.ExchangeBind(e.name, binding.key, binding.source, false, binding.arguments); err != nil {
				return err
			}
		}
		return nil
	})
}

// Declare also binds the queue.
func (q QueueSpec) Declare(channel *amqp.Channel) error {
	if !q.exists {
		if _, err := channel.QueueDeclare(q.Name, q.durable, q.autoDelete, q.exclusive, false, q.arguments); err != nil {
			return err
		}
	}
	for _, binding := range q.bindings {
		if err := channel.QueueBind(q.Name, binding.key, binding.source, false, binding.arguments); err != nil {
			return err
		}
	}
	return nil
}

// Objects names the queues and exchanges of one run.
type Objects struct {
	Queues    []string `json:"queues"`
	Exchanges []string `json:"exchanges"`
}

// Objects lists what there is to remove.
func (b Blueprint) Objects() (o Objects) {
	for _, q := range b.Queues {
		if !q.exclusive { // it goes with its connection, and no other may delete it
			o.Queues = append(o.Queues, q.Name)
		}
	}
	for _, e := range b.exchanges {
		o.Exchanges = append(o.Exchanges, e.name)
	}
	return o
}

// Remove deletes the objects over a new connection, and counts the queues in done. Deleting what does not exist is no error.
func (o Objects) Remove(d *link.Dialer, done *atomic.Int64) error {
	retrying, cancel := context.WithTimeout(context.Background(), removalTimeout)
	defer cancel()
	channels := adminChannels
	err := link.Persist(retrying, func() error {
		defer func() { channels = 1 }() // the user may not be allowed more
		l, err := d.Dial(context.Background(), "clean-up")
		if err != nil {
			return err
		}
		defer l.Close()
		done.Store(0)
		queueErr := link.Each(l, channels, o.Queues, func(channel *amqp.Channel, name string) error {
			defer done.Add(1)
			_, err := channel.QueueDelete(name, false, false, false)
			return err
		})
		if l.IsClosed() && l.Reopen() != nil {
			return queueErr
		}
		return cmp.Or(queueErr, link.Each(l, channels, o.Exchanges, func(channel *amqp.Channel, name string) error {
			return channel.ExchangeDelete(name, false, false)
		}))
	})
	if err != nil {
		return link.Explain(fmt.Sprintf("removing dlxbench.%s.*", d.RunID), err)
	}
	return nil
}
