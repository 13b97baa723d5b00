package envelope

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/observe"
	"dlxbench/scenarios"
)

// Writer makes the messages of one publisher, each in the place of the last.
type Writer struct {
	Message amqp.Publishing

	source      *observe.Source
	tokens      *ledger.Tokens
	body, text  []byte
	properties  map[*string]*scenarios.Template
	needsRandom bool
}

// NewWriter is for one member of a publisher group.
func (r Reader) NewWriter(s *observe.Source) *Writer {
	w := &Writer{source: s, tokens: r.Tokens, body: make([]byte, max(slices.Max(s.Size), scenarios.HeaderSize))}
	copy(w.body[scenarios.HeaderSize:], s.Body)
	m, p := &w.Message, s.Properties
	if s.Persistent {
		m.DeliveryMode = amqp.Persistent
	}
	if len(s.Headers) > 0 || r.Tokens != nil {
		m.Headers = amqp.Table{}
		maps.Copy(m.Headers, s.Headers)
	}
	w.properties = map[*string]*scenarios.Template{
		&m.ContentType: p.ContentType, &m.ContentEncoding: p.ContentEncoding, &m.MessageId: p.MessageID, &m.CorrelationId: p.CorrelationID,
		&m.ReplyTo: p.ReplyTo, &m.Type: p.Type, &m.AppId: p.AppID,
	}
	maps.DeleteFunc(w.properties, func(_ *string, t *scenarios.Template) bool { return t == nil })
	all := slices.Concat(slices.Collect(maps.Values(w.properties)), slices.Collect(maps.Values(s.HeaderTemplates)), []*scenarios.Template{s.Template, s.Malformed.Template})
	w.needsRandom = slices.ContainsFunc(all, func(t *scenarios.Template) bool { return t.Uses("uuid") })
	w.fillFields(&scenarios.Fill{})
	return w
}

// Write makes the message with this marker. A template decides its own size.
func (w *Writer) Write(m ledger.Marker, size int) {
	if w.tokens == nil {
		w.Message.Body = w.body[:size]
		m.Write(w.body)
		return
	}
	token := w.tokens.Issue(m)
	fill := scenarios.Fill{ID: string(token[:]), N: m.ID.Number(), Now: time.Now()}
	if w.needsRandom {
		fill.UUID = randomUUID()
	}
	w.fillFields(&fill)
	w.Message.Headers[TokenHeader] = fill.ID
	template := w.source.Template
	if w.source.Draws(fill.N).Malformed {
		template = w.source.Malformed.Template
	}
	if template == nil {
		w.Message.Body = w.body[:size]
		copy(w.body, fill.ID)
		return
	}
	w.text = template.Append(w.text[:0], &fill)
	w.Message.Body = w.text
}

func (w *Writer) fillFields(fill *scenarios.Fill) {
	for field, template := range w.properties {
		w.text = template.Append(w.text[:0], fill)
		*field = string(w.text)
	}
	for name, template := range w.source.HeaderTemplates {
		w.text = template.Append(w.text[:0], fill)
		w.Message.Headers[name] = string(w.text)
	}
}

// randomUUID is of version 4.
func randomUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Forwarded is a delivery as an application sends it on: with its body and properties, and no headers or expiration.
func Forwarded(d *amqp.Delivery) amqp.Publishing {
	_, body := link.Content(d.Headers, d.Body)
	return amqp.Publishing{
		Body: body, DeliveryMode: d.DeliveryMode, Priority: d.Priority, ContentType: d.ContentType, ContentEncoding: d.ContentEncoding,
		MessageId: d.MessageId, CorrelationId: d.CorrelationId, ReplyTo: d.ReplyTo, Type: d.Type, AppId: d.AppId,
	}
}
