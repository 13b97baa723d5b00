// Command go is an example service that charges orders. It tries each three times, 0.3 s apart, and
// then parks it. It is sound, unless FAULT names one of the mistakes below.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"

	amqp "github.com/rabbitmq/amqp091-go"
)

var (
	fault  = os.Getenv("FAULT")
	faults = []string{
		"unlimited-prefetch", "poison-loop", "crash-loop", "unbounded-retry", "poison-dropped", "retry-storm",
		"ack-before-done", "ack-before-republish", "unconfirmed-republish", "lost-at-stop", "no-reconnect", "not-persistent",
	}
)

func main() {
	if fault != "" && !slices.Contains(faults, fault) {
		log.Fatalf("FAULT=%s is not one of %v", fault, faults)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	err := consume(ctx)
	if err != nil && fault == "no-reconnect" { // Looks healthy, so nothing restarts it.
		log.Print(err)
		<-ctx.Done()
	} else if err != nil {
		log.Fatal(err) // The supervisor starts it again.
	}
}

// consume handles orders until ctx ends or the channel is lost.
func consume(ctx context.Context) error {
	conn, err := amqp.Dial(os.Getenv("AMQP_URL"))
	if err != nil {
		return err
	}
	defer conn.Close() // The broker requeues what was prefetched.
	ch, err := conn.Channel()
	if err != nil {
		return err
	}
	defer ch.Close()
	if err := setUp(ch); err != nil {
		return err
	}
	deliveries, err := ch.Consume(workQueue, "worker", false, false, false, false, nil)
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case d, open := <-deliveries:
			if !open {
				return errors.New("the channel is closed")
			}
			if err := handle(ch, d); err != nil {
				return err
			}
		}
	}
	if fault == "lost-at-stop" { // "Drains" the prefetched orders without charging them.
		_ = ch.Cancel("worker", false)
		for d := range deliveries {
			_ = d.Ack(false)
		}
	}
	return nil
}

func setUp(ch *amqp.Channel) error {
	wait := amqp.Table{"x-message-ttl": retryDelayMillis, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": workQueue}
	for name, args := range map[string]amqp.Table{workQueue: nil, waitQueue: wait, failedQueue: nil} {
		if _, err := ch.QueueDeclare(name, true, false, false, false, args); err != nil {
			return err
		}
	}
	if fault != "unlimited-prefetch" { // With no limit, the whole queue moves into this process.
		if err := ch.Qos(10, 0, false); err != nil {
			return err
		}
	}
	if fault == "unconfirmed-republish" { // Never learns whether the broker has the copy.
		return nil
	}
	return ch.Confirm(false)
}
