package client

import (
	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/retry"
	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/observe"
)

// retriesHeader is the imitated application's own count.
const retriesHeader = "x-retry-count"

// evidenceIn is what an application reads from the headers of a delivery from a queue.
func evidenceIn(headers amqp.Table, queue string) (e retry.Evidence) {
	list := envelope.Deaths(envelope.Table(headers))
	e.Header, e.DeliveryCount = envelope.Integer(headers[retriesHeader]), envelope.Integer(headers["x-delivery-count"])
	e.AcquiredCount = envelope.Integer(headers["x-acquired-count"])
	e.Deaths, e.DeathEntries = envelope.CountDeaths(list), int64(len(list))
	for _, entry := range list {
		if fields, _ := entry.(amqp.Table); envelope.Text(fields["queue"]) == queue && envelope.Text(fields["reason"]) == observe.ReasonRejected {
			e.Rejections = envelope.Integer(fields["count"])
			break
		}
	}
	return e
}
