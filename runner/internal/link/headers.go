package link

import (
	"encoding/binary"
	"unsafe"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/runner/internal/field"
)

// The client takes 168 allocations to decode x-death, and as many to send it on: more than all else that a
// retry costs. So it is spared headers. On the way in, the wire moves a message's table, with its length, to
// the start of the body, and leaves an empty one. On the way out, it puts in the table given to Outbox.Publish.

// Places in a content header frame.
const (
	bodySizeAt = frameHead + 4
	flagsAt    = bodySizeAt + 8
	hasHeaders = 0x20
)

// Content gives the real headers and body of a delivery or a return, from those that the client has.
func Content(headers amqp.Table, body []byte) (field.Table, []byte) {
	if headers == nil {
		return "", body
	}
	end := 4 + int(binary.BigEndian.Uint32(body))
	table := body[4:end]
	return field.Table(unsafe.String(unsafe.SliceData(table), len(table))), body[end:] // nothing changes those bytes
}

// tableAt is where a content header frame has its table, or would have one.
func tableAt(frame []byte) int {
	at := flagsAt + 2
	for _, comesFirst := range []byte{0x80, 0x40} { // the content's type and encoding
		if at < len(frame) && frame[flagsAt]&comesFirst != 0 {
			at += 1 + int(frame[at])
		}
	}
	return at
}

// resize makes the head of a whole frame tell its size.
func resize(frame []byte) { binary.BigEndian.PutUint32(frame[3:], uint32(len(frame)-frameHead-1)) }

// moveHeaders leaves a malformed frame for the client to refuse.
func moveHeaders(out, frame []byte) []byte {
	at := tableAt(frame)
	if at+4 >= len(frame) || frame[flagsAt]&hasHeaders == 0 || int64(binary.BigEndian.Uint32(frame[at:])) >= int64(len(frame)-at-4) {
		return append(out, frame...)
	}
	table := frame[at : at+4+int(binary.BigEndian.Uint32(frame[at:]))]
	start := len(out)
	out = append(append(append(out, frame[:at]...), 0, 0, 0, 0), frame[at+len(table):]...)
	resize(out[start:])
	binary.BigEndian.PutUint64(out[start+bodySizeAt:], binary.BigEndian.Uint64(frame[bodySizeAt:])+uint64(len(table)))
	out = binary.BigEndian.AppendUint32(append(out, bodyFrame, frame[1], frame[2]), uint32(len(table)))
	return append(append(out, table...), frameEnd)
}

// addHeaders is for a frame of the client's that has none.
func addHeaders(out, frame []byte, headers field.Draft) []byte {
	if len(headers) == 0 {
		return append(out, frame...)
	}
	at, start := tableAt(frame), len(out)
	out = binary.BigEndian.AppendUint32(append(out, frame[:at]...), uint32(len(headers)))
	out = append(append(out, headers...), frame[at:]...)
	out[start+flagsAt] |= hasHeaders
	resize(out[start:])
	return out
}
