//go:build unix

package main

import (
	"encoding/json"
	"os"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/errgroup"
)

const naiveQueue = "naive"

// naiveLoop is the obvious amqp091 client: one write for each publish and each ack, and no accounting.
func naiveLoop(url string, l load, duration time.Duration) error {
	in, err := openChannel(url)
	if err != nil {
		return err
	}
	out, err := openChannel(url)
	if err != nil {
		return err
	}
	if _, err := in.QueueDeclare(naiveQueue, true, false, false, false, nil); err != nil {
		return err
	}
	if err := in.Qos(window, 0, false); err != nil {
		return err
	}
	deliveries, err := in.Consume(naiveQueue, naiveQueue, false, false, false, false, nil)
	if err != nil {
		return err
	}
	end := time.Now().Add(duration)
	var publishing errgroup.Group
	publishing.Go(func() error { return naivePublish(out, l, end) })
	stop := time.AfterFunc(duration, func() { _ = in.Cancel(naiveQueue, false) })
	defer stop.Stop()
	var done work
	for d := range deliveries {
		if done.Deliveries++; l.loop {
			err = d.Nack(false, true)
		} else {
			err = d.Ack(false)
		}
		if err != nil {
			return err
		}
	}
	if err := publishing.Wait(); err != nil {
		return err
	}
	if _, err := in.QueueDelete(naiveQueue, false, false, false); err != nil {
		return err
	}
	done.Rate = float64(done.Deliveries) / duration.Seconds()
	return json.NewEncoder(os.Stdout).Encode(done)
}

func openChannel(url string) (*amqp.Channel, error) {
	connection, err := amqp.Dial(url)
	if err != nil {
		return nil, err
	}
	return connection.Channel()
}

func naivePublish(channel *amqp.Channel, l load, end time.Time) error {
	if err := channel.Confirm(false); err != nil {
		return err
	}
	message := amqp.Publishing{Body: make([]byte, bodySize), DeliveryMode: amqp.Persistent}
	var inFlight [window]*amqp.DeferredConfirmation
	start := time.Now()
	for n := 0; time.Now().Before(end) && (!l.loop || n < window); n++ {
		if l.rate > 0 {
			time.Sleep(time.Until(start.Add(time.Duration(n) * time.Second / time.Duration(l.rate))))
		}
		if oldest := inFlight[n%window]; oldest != nil {
			oldest.Wait()
		}
		var err error
		if inFlight[n%window], err = channel.PublishWithDeferredConfirm("", naiveQueue, true, false, message); err != nil {
			return err
		}
	}
	return nil
}
