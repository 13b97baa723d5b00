package main

import (
	"context"
	"errors"
	"fmt"
	"maps"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	workQueue   = "orders"
	waitQueue   = "orders.wait"
	failedQueue = "orders.failed"

	maxAttempts      = 3
	retryDelayMillis = 300
)

// handle charges, retries or parks one order. An error means that the channel is of no more use.
func handle(ch *amqp.Channel, d amqp.Delivery) error {
	o, err := parse(d.Body)
	if err != nil {
		fmt.Println("attempt", string(d.Body))
		if fault == "crash-loop" { // The message comes back, and kills the next process too.
			panic(err)
		}
		return park(ch, d, string(d.Body))
	}
	fmt.Println("attempt", o.ID)
	if fault == "ack-before-done" { // A crash from here on loses the order.
		if err := d.Ack(false); err != nil {
			return err
		}
		d.Acknowledger = nil
	}
	if err := charge(o); err != nil {
		return retry(ch, d, o.ID)
	}
	fmt.Println("processed", o.ID)
	return ack(d)
}

func retry(ch *amqp.Channel, d amqp.Delivery, id string) error {
	queue, limit := waitQueue, int32(maxAttempts)
	switch fault {
	case "poison-loop": // A requeue has no delay and keeps no count.
		return d.Reject(true)
	case "unbounded-retry": // Never gives up.
		return move(ch, d, waitQueue)
	case "retry-storm": // Hammers a dependency that is down already.
		queue, limit = workQueue, 20
	}
	if attempts(d) >= limit {
		return park(ch, d, id)
	}
	return move(ch, d, queue)
}

func park(ch *amqp.Channel, d amqp.Delivery, id string) error {
	if fault == "poison-dropped" { // Nobody will see this order again.
		return ack(d)
	}
	if err := move(ch, d, failedQueue); err != nil {
		return err
	}
	fmt.Println("parked", id)
	return nil
}

// move acks only once the broker has the copy, so a crash can duplicate an order but not lose it.
func move(ch *amqp.Channel, d amqp.Delivery, queue string) error {
	if fault == "ack-before-republish" { // A crash between the two loses the order.
		return errors.Join(ack(d), republish(ch, d, queue))
	}
	if err := republish(ch, d, queue); err != nil {
		return err
	}
	return ack(d)
}

func republish(ch *amqp.Channel, d amqp.Delivery, queue string) error {
	message := amqp.Publishing{
		Headers: amqp.Table{}, ContentType: d.ContentType, MessageId: d.MessageId, DeliveryMode: amqp.Persistent, Body: d.Body,
	}
	maps.Copy(message.Headers, d.Headers)
	message.Headers["attempts"] = attempts(d)
	if fault == "not-persistent" { // The copy does not survive a restart of the broker.
		message.DeliveryMode = amqp.Transient
	}
	confirm, err := ch.PublishWithDeferredConfirmWithContext(context.Background(), "", queue, false, false, message)
	if err == nil && confirm != nil && !confirm.Wait() {
		return fmt.Errorf("the broker did not confirm a publish to %s", queue)
	}
	return err
}

// attempts counts this delivery too.
func attempts(d amqp.Delivery) int32 {
	earlier, _ := d.Headers["attempts"].(int32)
	return earlier + 1
}

// ack skips a delivery that ack-before-done has settled, as a second ack would close the channel.
func ack(d amqp.Delivery) error {
	if d.Acknowledger == nil {
		return nil
	}
	return d.Ack(false)
}
