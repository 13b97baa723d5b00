// Package envelope reads and writes what a run puts on its messages, and reads what the broker adds to them.
package envelope

import (
	"fmt"
	"iter"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/routing"
	"dlxbench/runner/internal/field"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"
	"dlxbench/scenarios"
)

// TokenHeader is on every message of a run that uses tokens.
const TokenHeader = "dlxbench-id"

// copyHeader tells apart the copies of a fan-out, which share a token, once one of our clients has sent them on.
// It is twice the copy's index, plus one if its publisher's headers have been dropped.
const copyHeader = "dlxbench-copy"

// Reader is for one run.
type Reader struct {
	*observe.Observer
	Names namespace.Names
}

// Marker returns false for a message that is none of ours.
func (r Reader) Marker(headers field.Table, properties []string, body []byte) (ledger.Marker, bool) {
	if r.Tokens == nil {
		return ledger.ReadMarker(body)
	}
	if m, ours := r.Tokens.Marker(headers.Get(TokenHeader).String()); ours {
		return r.narrow(m, headers), true
	}
	// A service has sent it on as a new message.
	if m, ours := r.Tokens.Find(string(body)); ours {
		return m, true
	}
	return r.Tokens.Find(fmt.Sprint(headers, properties))
}

// narrow gives the marker of a fan-out the copy that its headers name, if they do.
func (r Reader) narrow(m ledger.Marker, headers field.Table) ledger.Marker {
	if r.Tokens == nil || m.ID.Copy() != ledger.AnyCopy {
		return m
	}
	if value := headers.Get(copyHeader); value.Exists() {
		if n := value.Integer(); n >= 0 && n/2 < int64(len(r.Sources[m.ID.Group()].Flow.To)) {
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
	headers, body := link.Content(from.Headers, from.Body)
	m, ours := r.Marker(headers, properties, body)
	if !ours {
		return nil
	}
	*d = observe.Delivery{Marker: m, Key: from.RoutingKey, Expiration: from.Expiration, Redelivered: from.Redelivered}
	r.ReadHeaders(d, from.Exchange, headers)
	return d
}

// ReadHeaders adds to a delivery what the broker says of its past.
func (r Reader) ReadHeaders(d *observe.Delivery, exchange string, headers field.Table) {
	if d.Redelivered {
		d.DeliveryCount = headers.Get("x-delivery-count").Integer()
	}
	for death := range Deaths(headers) {
		if d.Deaths == 0 {
			d.Death = observe.Death{Queue: r.Names.Own(death.Queue), Reason: death.Reason}
			if death.key.Exists() {
				d.Death.Key, d.Death.Exchange = death.key.String(), r.Names.Own(death.exchange)
			}
		}
		d.Deaths += int32(death.Count)
	}
	if d.Marker = r.narrow(d.Marker, headers); d.ID.Copy() == ledger.AnyCopy {
		d.FirstDiedIn = r.Names.Own(headers.Get("x-first-death-queue").String())
	}
	if r.Topology().RoutesByDeath() {
		d.Exchange, d.DeathHeaders = r.Names.Own(exchange), scenarios.Table{}
		for _, name := range routing.DeathHeaders {
			if value, has := headers.Get(name).Text(); has {
				d.DeathHeaders[name] = r.Names.Own(value)
			}
		}
	}
}

// Remark gives a message that is sent again its next marker, and returns the round that it will show.
func (r Reader) Remark(m ledger.Marker, body []byte, headers *field.Draft) (round uint8) {
	if r.Tokens == nil {
		m.Write(body)
		return m.Round
	}
	token := r.Tokens.Issue(m)
	headers.SetText(TokenHeader, token[:])
	if len(r.Sources[m.ID.Group()].Flow.To) > 1 {
		n := int64(2 * m.ID.Copy())
		if m.Stripped {
			n++
		}
		headers.SetInteger(copyHeader, n)
	}
	return 0
}

// Death is an entry of x-death, with the broker's names.
type Death struct {
	Queue, Reason string
	Count         int64

	exchange string
	key      field.Value
}

// Deaths yields x-death, the latest first.
func Deaths(headers field.Table) iter.Seq[Death] {
	return func(yield func(Death) bool) {
		for entry := range headers.Get("x-death").Items() {
			var d Death
			for name, v := range entry.Table().All() {
				switch name {
				case "queue":
					d.Queue = v.String()
				case "reason":
					d.Reason = v.String()
				case "count":
					d.Count = v.Integer()
				case "exchange":
					d.exchange = v.String()
				case "routing-keys":
					d.key = v.First()
				}
			}
			if !yield(d) {
				return
			}
		}
	}
}
