// Package envelope reads and writes what a run puts on its messages, and reads what the broker adds to them.
package envelope

import (
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/routing"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"
	"dlxbench/scenarios"
)

// TokenHeader is on every message of a run that uses tokens.
const TokenHeader = "dlxbench-id"

// copyHeader tells apart the copies of a fan-out, which share a token, once one of our clients has sent them on.
// It is twice the copy's index, plus one if its publisher's headers have been dropped.
const copyHeader = "dlxbench-copy"

// Headers gives one header, or nil.
type Headers interface{ Header(name string) any }

// Table is the headers of a message of our own clients.
type Table amqp.Table

// Header is nil for one that is absent.
func (t Table) Header(name string) any { return t[name] }

// Reader is for one run.
type Reader struct {
	*observe.Observer
	Names namespace.Names
}

// Marker returns false for a message that is none of ours.
func (r Reader) Marker(headers amqp.Table, properties []string, body []byte) (ledger.Marker, bool) {
	if r.Tokens == nil {
		return ledger.ReadMarker(body)
	}
	if m, ours := r.Tokens.Marker(Text(headers[TokenHeader])); ours {
		return r.narrow(m, Table(headers)), true
	}
	// A service has sent it on as a new message.
	if m, ours := r.Tokens.Find(string(body)); ours {
		return m, true
	}
	return r.Tokens.Find(fmt.Sprint(headers, properties))
}

// narrow gives the marker of a fan-out the copy that its headers name, if they do.
func (r Reader) narrow(m ledger.Marker, headers Headers) ledger.Marker {
	if r.Tokens == nil || m.ID.Copy() != ledger.AnyCopy {
		return m
	}
	if value := headers.Header(copyHeader); value != nil {
		if n := Integer(value); n >= 0 && n/2 < int64(len(r.Sources[m.ID.Group()].Flow.To)) {
			m.ID, m.Stripped = m.ID.WithCopy(int(n/2)), n%2 == 1
		}
	}
	return m
}

// Read fills in what a delivery shows, and returns nil for one that is none of ours.
func (r Reader) Read(from *amqp.Delivery, d *observe.Delivery) *observe.Delivery {
	var properties []string
	if r.Tokens != nil {
		properties = []string{from.MessageId, from.CorrelationId}
	}
	m, ours := r.Marker(from.Headers, properties, from.Body)
	if !ours {
		return nil
	}
	*d = observe.Delivery{Marker: m, Key: from.RoutingKey, Expiration: from.Expiration, Redelivered: from.Redelivered}
	r.ReadHeaders(d, from.Exchange, Table(from.Headers))
	return d
}

// ReadHeaders adds to a delivery what the broker says of its past.
func (r Reader) ReadHeaders(d *observe.Delivery, exchange string, headers Headers) {
	if d.Redelivered {
		d.DeliveryCount = Integer(headers.Header("x-delivery-count"))
	}
	if list := Deaths(headers); len(list) > 0 {
		latest, _ := list[0].(amqp.Table)
		d.Deaths, d.Death = int32(CountDeaths(list)), observe.Death{Queue: r.Names.Own(Text(latest["queue"])), Reason: Text(latest["reason"])}
		if keys, _ := latest["routing-keys"].([]any); len(keys) > 0 {
			d.Death.Key, d.Death.Exchange = Text(keys[0]), r.Names.Own(Text(latest["exchange"]))
		}
	}
	if d.Marker = r.narrow(d.Marker, headers); d.ID.Copy() == ledger.AnyCopy {
		d.FirstDiedIn = r.Names.Own(Text(headers.Header("x-first-death-queue")))
	}
	if r.Topology().RoutesByDeath() {
		d.Exchange, d.DeathHeaders = r.Names.Own(exchange), scenarios.Table{}
		for _, name := range routing.DeathHeaders {
			if value, has := headers.Header(name).(string); has {
				d.DeathHeaders[name] = r.Names.Own(value)
			}
		}
	}
}

// Remark gives a message that is sent again its next marker, and returns the round that it will show.
func (r Reader) Remark(m ledger.Marker, out *amqp.Publishing) (round uint8) {
	if r.Tokens == nil {
		m.Write(out.Body)
		return m.Round
	}
	token := r.Tokens.Issue(m)
	if out.Headers == nil {
		out.Headers = amqp.Table{}
	}
	out.Headers[TokenHeader] = string(token[:])
	if len(r.Sources[m.ID.Group()].Flow.To) > 1 {
		n := int64(2 * m.ID.Copy())
		if m.Stripped {
			n++
		}
		out.Headers[copyHeader] = n
	}
	return 0
}

// Deaths lists x-death, the latest first.
func Deaths(headers Headers) []any {
	list, _ := headers.Header("x-death").([]any)
	return list
}

// CountDeaths sums the counts of x-death.
func CountDeaths(list []any) (sum int64) {
	for _, entry := range list {
		fields, _ := entry.(amqp.Table)
		sum += Integer(fields["count"])
	}
	return sum
}

// Text is "" for a field that is none.
func Text(field any) string {
	s, _ := field.(string)
	return s
}

// Integer reads a header that brokers write in different widths; anything else is 0.
func Integer(field any) int64 {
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
