package link

import (
	"encoding/binary"
	"unsafe"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/runner/internal/field"
)

// The client takes 168 allocations to decode x-death, and as many to send it on: more than all else that a
// retry costs. So a message's headers pass through it whole, as the bytes of one entry with no name. The
// wire wraps them on the way in and unwraps them on the way out, so the broker never sees that entry.
const (
	carrierStart = "\x00x"
	carrierSize  = len(carrierStart) + 4
)

// HeadersIn gives the headers of a delivery or a return.
func HeadersIn(carrier amqp.Table) field.Table {
	raw, _ := carrier[""].([]byte)
	return field.Table(unsafe.String(unsafe.SliceData(raw), len(raw))) // the client made them for this message, and nothing changes them
}

// Carrying fills in a carrier, and returns what to publish as a message's headers.
func Carrying(carrier amqp.Table, headers field.Draft) amqp.Table {
	if len(headers) == 0 {
		return nil
	}
	carrier[""] = []byte(headers)
	return carrier
}

// tableIn finds where the entries of a content header frame's table lie. It returns 0, 0 without any.
func tableIn(frame []byte) (from, to int) {
	const flagsAt, hasHeaders = frameHead + 12, 0x20
	if len(frame) < flagsAt+2 || frame[flagsAt]&hasHeaders == 0 {
		return 0, 0
	}
	at := flagsAt + 2
	for _, comesFirst := range []byte{0x80, 0x40} { // the content's type and encoding
		if frame[flagsAt]&comesFirst != 0 && at < len(frame) {
			at += 1 + int(frame[at])
		}
	}
	if from = at + 4; from > len(frame) || int64(binary.BigEndian.Uint32(frame[at:])) > int64(len(frame)-from) {
		return 0, 0
	}
	return from, from + int(binary.BigEndian.Uint32(frame[at:]))
}

// appendUpTo appends a frame up to its table's entries, with the lengths of both changed by as much.
func appendUpTo(out, frame []byte, from, to, change int) []byte {
	out = binary.BigEndian.AppendUint32(append(out, frame[:3]...), uint32(len(frame)-frameHead-1+change))
	return binary.BigEndian.AppendUint32(append(out, frame[frameHead:from-4]...), uint32(to-from+change))
}

func wrapHeaders(out, frame []byte) []byte {
	from, to := tableIn(frame)
	if from == to {
		return append(out, frame...)
	}
	out = append(appendUpTo(out, frame, from, to, carrierSize), carrierStart...)
	return append(binary.BigEndian.AppendUint32(out, uint32(to-from)), frame[from:]...)
}

func unwrapHeaders(out, frame []byte) []byte {
	from, to := tableIn(frame)
	if to-from < carrierSize || string(frame[from:from+len(carrierStart)]) != carrierStart {
		return append(out, frame...)
	}
	return append(appendUpTo(out, frame, from, to, -carrierSize), frame[from+carrierSize:]...)
}
