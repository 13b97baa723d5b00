package runner

import (
	"encoding/binary"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/scenarios"
)

// messageID is one copy of one publish. From the top: the publisher group (12 bits),
// the copy (14) and the number in the group's schedule (37).
type messageID uint64

const (
	numberBits = 37
	copyBits   = 14
	// strippedBit is set in a body whose publisher's headers were dropped by a republish.
	strippedBit = 1 << 63
	// anyCopy is in the body of a publish that fans out, until a republish writes the real one.
	anyCopy = 1<<copyBits - 1
)

func newID(group, copyIndex int, number int64) messageID {
	return messageID(group)<<(numberBits+copyBits) | messageID(copyIndex)<<numberBits | messageID(number)
}

func (id messageID) group() int     { return int(id >> (numberBits + copyBits)) }
func (id messageID) copyIndex() int { return int(id >> numberBits & anyCopy) }
func (id messageID) number() int64  { return int64(id & (1<<numberBits - 1)) }

func (id messageID) withCopy(index int) messageID { return newID(id.group(), index, id.number()) }

// preamble is the first bytes of a body. It is there, and not in headers, to survive any republish.
type preamble struct {
	id        messageID
	scheduled time.Duration
	stripped  bool
	round     uint8 // raised by each republish; it shares a word with scheduled
}

func (p preamble) write(body []byte) {
	word := uint64(p.id)
	if p.stripped {
		word |= strippedBit
	}
	binary.BigEndian.PutUint64(body, word)
	binary.BigEndian.PutUint64(body[8:], uint64(p.scheduled)<<8|uint64(p.round))
}

func readPreamble(body []byte) (preamble, bool) {
	if len(body) < scenarios.HeaderSize {
		return preamble{}, false
	}
	first, second := binary.BigEndian.Uint64(body), binary.BigEndian.Uint64(body[8:])
	return preamble{messageID(first &^ strippedBit), time.Duration(second >> 8), first&strippedBit != 0, uint8(second)}, true
}

// death is one entry of x-death.
type death struct {
	queue         string // as the broker names it
	reason        string
	count         int64
	key, exchange string // by which it had come to that queue
}

const reasonRejected = "rejected"

// deaths lists x-death, the latest first.
func deaths(headers amqp.Table) []any {
	list, _ := headers["x-death"].([]any)
	return list
}

func countDeaths(list []any) (sum int64) {
	for _, entry := range list {
		fields, _ := entry.(amqp.Table)
		sum += integer(fields["count"])
	}
	return sum
}

func readDeath(entry any) (d death) {
	fields, _ := entry.(amqp.Table)
	d.queue, _ = fields["queue"].(string)
	d.reason, _ = fields["reason"].(string)
	d.exchange, _ = fields["exchange"].(string)
	d.count = integer(fields["count"])
	if keys, _ := fields["routing-keys"].([]any); len(keys) > 0 {
		d.key, _ = keys[0].(string)
	}
	return d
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
