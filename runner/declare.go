package runner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	// adminChannels work side by side, since each durable object costs the broker a disk write.
	adminChannels  = 8
	removalTimeout = 10 * time.Second
)

// declare makes all but the exclusive queues that their consumers own. It returns false if the broker has nothing of the run.
func (b blueprint) declare(l *link, consumed func(queue int) bool) (declared bool, err error) {
	// One exchange goes first: a user who may not declare may not delete either, and has left nothing.
	if err := (blueprint{exchanges: b.exchanges[:1]}).declareExchanges(l); err != nil {
		return !hasCode(err, amqp.AccessRefused), err
	}
	if err := (blueprint{exchanges: b.exchanges[1:]}).declareExchanges(l); err != nil {
		return true, err
	}
	var queues []queueSpec
	for i, spec := range b.queues {
		if !spec.exclusive || !consumed(i) {
			queues = append(queues, spec)
		}
	}
	return true, each(l, adminChannels, queues, declareQueue)
}

func (b blueprint) declareExchanges(l *link) error {
	err := each(l, adminChannels, b.exchanges, func(channel *amqp.Channel, e exchangeSpec) error {
		return channel.ExchangeDeclare(e.name, e.kind, true, false, false, false, e.arguments)
	})
	if err != nil {
		return err
	}
	return each(l, adminChannels, b.exchanges, func(channel *amqp.Channel, e exchangeSpec) error {
		for _, binding := range e.bindings {
			if err := channel.ExchangeBind(e.name, binding.key, binding.source, false, binding.arguments); err != nil {
				return err
			}
		}
		return nil
	})
}

func declareQueue(channel *amqp.Channel, q queueSpec) error {
	if _, err := channel.QueueDeclare(q.name, q.durable, q.autoDelete, q.exclusive, false, q.arguments); err != nil {
		return err
	}
	for _, binding := range q.bindings {
		if err := channel.QueueBind(q.name, binding.key, binding.source, false, binding.arguments); err != nil {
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

func (b blueprint) objects() (o Objects) {
	for _, q := range b.queues {
		if !q.exclusive { // it goes with its connection, and no other may delete it
			o.Queues = append(o.Queues, q.name)
		}
	}
	for _, e := range b.exchanges {
		o.Exchanges = append(o.Exchanges, e.name)
	}
	return o
}

// remove deletes the objects over a new connection. Deleting what does not exist is no error.
func (o Objects) remove(d *dialer) error {
	retrying, cancel := context.WithTimeout(context.Background(), removalTimeout)
	defer cancel()
	channels := adminChannels
	err := persist(retrying, func() error {
		defer func() { channels = 1 }() // the user may not be allowed more
		l, err := d.dial(context.Background(), "clean-up")
		if err != nil {
			return err
		}
		defer l.close()
		queueErr := each(l, channels, o.Queues, func(channel *amqp.Channel, name string) error {
			_, err := channel.QueueDelete(name, false, false, false)
			return err
		})
		if l.IsClosed() && l.reopen() != nil {
			return queueErr
		}
		return cmp.Or(queueErr, each(l, channels, o.Exchanges, func(channel *amqp.Channel, name string) error {
			return channel.ExchangeDelete(name, false, false)
		}))
	})
	if err != nil {
		return explain(fmt.Sprintf("removing dlxbench.%s.*", d.runID), err)
	}
	return nil
}
