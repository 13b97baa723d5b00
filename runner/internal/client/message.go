package client

import (
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/observe"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/retry"
	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// retriesHeader is the imitated application's own count.
const retriesHeader = "x-retry-count"

// read fills in what a delivery shows, and returns nil for a body that is none of ours.
func (c *control) read(from *amqp.Delivery, d *observe.Delivery) *observe.Delivery {
	m, ours := ledger.ReadMarker(from.Body)
	if !ours {
		return nil
	}
	*d = observe.Delivery{Marker: m, Key: from.RoutingKey, Expiration: from.Expiration, Redelivered: from.Redelivered}
	if from.Redelivered {
		d.DeliveryCount = integer(from.Headers["x-delivery-count"])
	}
	list := deathsIn(from.Headers)
	if len(list) > 0 {
		latest, _ := list[0].(amqp.Table)
		d.Deaths, d.Death = int32(countDeaths(list)), observe.Death{Queue: c.names.Own(text(latest["queue"])), Reason: text(latest["reason"])}
		if keys, _ := latest["routing-keys"].([]any); len(keys) > 0 {
			d.Death.Key, d.Death.Exchange = text(keys[0]), c.names.Own(text(latest["exchange"]))
		}
	}
	if m.ID.Copy() == ledger.AnyCopy {
		d.FirstDiedIn = c.names.Own(text(from.Headers["x-first-death-queue"]))
	}
	if c.Topology.RoutesByDeath() {
		d.Exchange, d.DeathHeaders = c.names.Own(from.Exchange), scenarios.Table{}
		for _, name := range routing.DeathHeaders {
			if value, has := from.Headers[name].(string); has {
				d.DeathHeaders[name] = c.names.Own(value)
			}
		}
	}
	return d
}

// evidenceIn is what an application reads from the headers of a delivery from a queue.
func evidenceIn(headers amqp.Table, queue string) (e retry.Evidence) {
	list := deathsIn(headers)
	e.Header, e.DeliveryCount = integer(headers[retriesHeader]), integer(headers["x-delivery-count"])
	e.AcquiredCount = integer(headers["x-acquired-count"])
	e.Deaths, e.DeathEntries = countDeaths(list), int64(len(list))
	for _, entry := range list {
		if fields, _ := entry.(amqp.Table); text(fields["queue"]) == queue && text(fields["reason"]) == observe.ReasonRejected {
			e.Rejections = integer(fields["count"])
			break
		}
	}
	return e
}

// deathsIn lists x-death, the latest first.
func deathsIn(headers amqp.Table) []any {
	list, _ := headers["x-death"].([]any)
	return list
}

func text(field any) string {
	s, _ := field.(string)
	return s
}

func countDeaths(list []any) (sum int64) {
	for _, entry := range list {
		fields, _ := entry.(amqp.Table)
		sum += integer(fields["count"])
	}
	return sum
}

// integer reads a header that brokers write in different widths; anything else is 0.
func integer(field any) int64 {
	switch n := field.(type) {
	case int64:
		return n
	case int32:
		return int64(n)
	case int16:
		return int64(n)
	case int8:
		return int64(n)
	default:
		return 0
	}
}
