package proxy

import (
	"slices"

	"dlxbench/runner/internal/field"
)

// The flags of the properties up to the last that is read, in the order in which the properties come.
const (
	hasContentType = 1 << (15 - iota)
	hasContentEncoding
	hasHeaders
	hasDeliveryMode
	hasPriority
	hasCorrelationID
	hasReplyTo
	hasExpiration
)

const persistentMode = 2

// Headers are a copy, which outlives the frames.
func (m *Message) Headers() field.Table { return field.Table(m.headers) }

// readRoute reads an exchange and a routing key.
func (m *Message) readRoute(args *fields) {
	setText(&m.Exchange, args.shortString())
	setText(&m.Key, args.shortString())
}

// readProperties reports whether they could be read.
func (m *Message) readProperties(properties []byte) bool {
	f := fields{rest: properties}
	flags := f.short()
	text := func(flag uint16) []byte {
		if flags&flag == 0 {
			return nil
		}
		return f.shortString()
	}
	text(hasContentType)
	text(hasContentEncoding)
	if m.headers = nil; flags&hasHeaders != 0 {
		m.headers = f.longString()
	}
	m.Persistent = flags&hasDeliveryMode != 0 && f.octet() == persistentMode
	if flags&hasPriority != 0 {
		f.octet()
	}
	text(hasCorrelationID)
	text(hasReplyTo)
	setText(&m.Expiration, text(hasExpiration))
	return !f.bad
}

// clone is a copy that outlives the frames.
func (m *Message) clone() *Message {
	kept := *m
	kept.Tokens, kept.headers = slices.Clone(m.Tokens), slices.Clone(m.headers)
	return &kept
}

// setText allocates only if the text differs from the last message's.
func setText(to *string, text []byte) {
	if *to != string(text) {
		*to = string(text)
	}
}
