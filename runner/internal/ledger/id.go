package ledger

import (
	"encoding/binary"
	"time"

	"dlxbench/scenarios"
)

// ID is one copy of one publish. From the top: the publisher group (12 bits),
// the copy (14) and the number in the group's schedule (37).
type ID uint64

const (
	numberBits = 37
	copyBits   = 14
	// strippedBit is set in a body whose publisher's headers were dropped by a republish.
	strippedBit = 1 << 63
	// AnyCopy is in the body of a publish that fans out, until a republish writes the real one.
	AnyCopy = 1<<copyBits - 1
)

// NewID joins the three parts.
func NewID(group, copyIndex int, number int64) ID {
	return ID(group)<<(numberBits+copyBits) | ID(copyIndex)<<numberBits | ID(number)
}

// Group is the index of its publisher group.
func (id ID) Group() int { return int(id >> (numberBits + copyBits)) }

// Copy is the index of the queue that it first entered.
func (id ID) Copy() int { return int(id >> numberBits & AnyCopy) }

// Number is its place in the schedule.
func (id ID) Number() int64 { return int64(id & (1<<numberBits - 1)) }

// WithCopy is another copy of the same publish.
func (id ID) WithCopy(index int) ID { return NewID(id.Group(), index, id.Number()) }

// Marker is the first bytes of a body. It is there, and not in headers, to survive any republish.
type Marker struct {
	ID        ID
	Scheduled time.Duration
	Stripped  bool
	Round     uint8 // raised by each republish; it shares a word with scheduled
}

func (p Marker) Write(body []byte) {
	word := uint64(p.ID)
	if p.Stripped {
		word |= strippedBit
	}
	binary.BigEndian.PutUint64(body, word)
	binary.BigEndian.PutUint64(body[8:], uint64(p.Scheduled)<<8|uint64(p.Round))
}

// ReadMarker returns false for a body that is too short to have one.
func ReadMarker(body []byte) (Marker, bool) {
	if len(body) < scenarios.HeaderSize {
		return Marker{}, false
	}
	first, second := binary.BigEndian.Uint64(body), binary.BigEndian.Uint64(body[8:])
	return Marker{ID(first &^ strippedBit), time.Duration(second >> 8), first&strippedBit != 0, uint8(second)}, true
}
