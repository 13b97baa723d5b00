package runner_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// puppetArgument turns the test binary into a service, with the habits that the further arguments name.
const puppetArgument = "be-a-service"

func init() {
	if len(os.Args) < 2 || os.Args[1] != puppetArgument {
		return
	}
	fmt.Println("the puppet is up")
	fmt.Println(puppet(os.Args[2:]).serve(os.Getenv("AMQP_URL"), os.Getenv("DEPENDENCY_URL")))
	os.Exit(3)
}

// puppet does what the examples do not. It parks a message at its first failure.
type puppet []string

func (p puppet) has(habit string) bool { return slices.Contains(p, habit) }

// value is that of a habit written as name=value.
func (p puppet) value(name, otherwise string) string {
	for _, habit := range p {
		if value, is := strings.CutPrefix(habit, name+"="); is {
			return value
		}
	}
	return otherwise
}

// serve ends with its connection. Errors of the channel show as that end.
func (p puppet) serve(url, dependency string) error {
	switch {
	case p.has("exit"):
		return os.ErrInvalid
	case p.has("tls"):
		_, err := amqp.DialTLS(strings.Replace(url, "amqp:", "amqps:", 1), &tls.Config{})
		return err
	case p.has("idle"):
		time.Sleep(time.Minute)
	}
	connection, err := amqp.Dial(url)
	if err != nil {
		return err
	}
	defer connection.Close()
	ch, err := connection.Channel()
	if err != nil {
		return err
	}
	if !p.has("no-declare") {
		for _, queue := range []string{"orders", "failed", "receipts"} {
			_, _ = ch.QueueDeclare(queue, true, queue == "orders" && p.has("auto-delete"), queue == "orders" && p.has("exclusive"), false, nil)
		}
		_ = ch.QueueBind("receipts", "", "amq.fanout", false, nil)
	}
	if _ = ch.Qos(10, 0, false); p.has("tx") {
		_ = ch.Tx()
	} else {
		_ = ch.Confirm(false)
	}
	queue := "orders"
	if p.has("second") {
		queue = "second"
	}
	deliveries, err := ch.Consume(queue, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	for d := range deliveries {
		if p.handle(ch, d, dependency); p.has("once") {
			break
		}
	}
	return amqp.ErrClosed
}

func (p puppet) handle(ch *amqp.Channel, d amqp.Delivery, dependency string) {
	send := func(exchange, key string) {
		message := amqp.Publishing{Body: d.Body, DeliveryMode: amqp.Persistent}
		if p.has("copy-headers") {
			message.Headers = d.Headers
		}
		if confirm, _ := ch.PublishWithDeferredConfirm(exchange, key, p.has("mandatory"), false, message); confirm != nil {
			confirm.Wait()
		}
	}
	if p.has("tx") {
		defer func() { _ = ch.TxCommit() }()
	}
	worked := !bytes.HasPrefix(d.Body, []byte("bad")) && (!p.has("call") || succeeds(dependency, d.Body))
	if !worked && p.has("reject") {
		_ = d.Reject(false)
		return
	}
	if p.has("ack-first") {
		if _ = d.Ack(false); p.has("commit-each") {
			_ = ch.TxCommit()
		}
	} else {
		defer func() { _ = d.Ack(false) }()
	}
	switch {
	case !worked:
		send("", p.value("park", "failed"))
	case p.value("forward", "") != "":
		send("", p.value("forward", ""))
	case p.has("log"):
		fmt.Printf("finished %s\n", d.Body)
	case p.has("output"):
		send("amq.fanout", "")
	}
}

func succeeds(url string, body []byte) bool {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return false
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
