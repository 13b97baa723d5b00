package link

import (
	"encoding/binary"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestArrivalsFindsTheReadThatCompletedEachDelivery(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var stream []byte
		var ends []int // of each delivery in the stream
		frame := func(kind byte) {
			size := rapid.IntRange(0, 20).Draw(t, "size")
			stream = append(binary.BigEndian.AppendUint32(append(stream, kind, 0, 1), uint32(size)), make([]byte, size+1)...)
		}
		for range rapid.IntRange(1, 10).Draw(t, "deliveries") {
			frame(1)
			frame(contentHeaderFrame)
			frame(bodyFrame)
			ends = append(ends, len(stream))
		}
		var a arrivals
		f := frames{edit: moveHeaders}
		for read := 0; read < len(stream); {
			size := rapid.IntRange(1, len(stream)-read).Draw(t, "read")
			before := f.bodyOf
			if f.append(nil, stream[read:read+size]); f.bodyOf > before {
				a.note(f.bodyOf, time.Time{})
			}
			read += size
			for i, end := range ends {
				if end <= read-size {
					continue
				}
				if _, known := a.ReadAt(uint64(i + 1)); known != (end <= read) {
					t.Fatalf("after %d bytes, delivery %d, which ends at %d, is known: %v", read, i+1, end, known)
				}
			}
		}
	})
}
