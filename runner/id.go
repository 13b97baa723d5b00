package runner

import (
	"encoding/binary"
	"time"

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

// marker is the first bytes of a body. It is there, and not in headers, to survive any republish.
type marker struct {
	id        messageID
	scheduled time.Duration
	stripped  bool
	round     uint8 // raised by each republish; it shares a word with scheduled
}

func (p marker) write(body []byte) {
	word := uint64(p.id)
	if p.stripped {
		word |= strippedBit
	}
	binary.BigEndian.PutUint64(body, word)
	binary.BigEndian.PutUint64(body[8:], uint64(p.scheduled)<<8|uint64(p.round))
}

func readMarker(body []byte) (marker, bool) {
	if len(body) < scenarios.HeaderSize {
		return marker{}, false
	}
	first, second := binary.BigEndian.Uint64(body), binary.BigEndian.Uint64(body[8:])
	return marker{messageID(first &^ strippedBit), time.Duration(second >> 8), first&strippedBit != 0, uint8(second)}, true
}
