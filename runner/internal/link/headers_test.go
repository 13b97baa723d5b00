package link

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"pgregory.net/rapid"
)

func TestHeadersAreMovedAndAddedHoweverTheStreamIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		some := func(name string) []byte { return rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(t, name) }
		long := func(data []byte) []byte {
			return append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
		}
		frame := func(kind byte, payload ...[]byte) []byte {
			return slices.Concat([]byte{kind, 0, 1}, long(slices.Concat(payload...)), []byte{frameEnd})
		}
		table := append(some("table"), 1)
		var without, with, moved []byte
		for range rapid.IntRange(1, 5).Draw(t, "messages") {
			flags, rest, body := rapid.Byte().Draw(t, "flags")&^hasHeaders, some("rest"), some("body")
			var texts []byte
			for _, flag := range []byte{0x80, 0x40} {
				if text := some("text"); flags&flag != 0 {
					texts = append(append(texts, byte(len(text))), text...)
				}
			}
			header := func(bodySize int, flags byte, table []byte) []byte {
				return frame(contentHeaderFrame, binary.BigEndian.AppendUint64(make([]byte, 4), uint64(bodySize)), []byte{flags, 0}, texts, table, rest)
			}
			without = slices.Concat(without, header(len(body), flags, nil), frame(bodyFrame, body))
			with = slices.Concat(with, header(len(body), flags|hasHeaders, long(table)), frame(bodyFrame, body))
			moved = slices.Concat(moved, header(4+len(table)+len(body), flags|hasHeaders, long(nil)), frame(bodyFrame, long(table)), frame(bodyFrame, body))
			if headers, own := Content(amqp.Table{}, append(long(table), body...)); string(headers) != string(table) || !bytes.Equal(own, body) {
				t.Fatalf("the content is %x and %x", headers, own)
			}
		}
		through := func(f frames, data []byte) (out []byte) {
			for len(data) > 0 {
				n := rapid.IntRange(1, len(data)).Draw(t, "cut")
				if f.skips(n) {
					out = append(out, data[:n]...)
				} else {
					out = f.append(out, data[:n])
				}
				data = data[n:]
			}
			return out
		}
		add := func(out, frame []byte) []byte { return addHeaders(out, frame, table) }
		for name, c := range map[string]struct{ got, want []byte }{
			"with no headers": {through(frames{edit: moveHeaders}, without), without},
			"moved":           {through(frames{edit: moveHeaders}, with), moved},
			"added":           {through(frames{edit: add}, without), with},
		} {
			if !bytes.Equal(c.got, c.want) {
				t.Fatalf("%s: got %x, want %x", name, c.got, c.want)
			}
		}
	})
}

func TestAShortenedBodyComesOnlyOnceAllOfItHas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const keep, fullFrame = 4, 9
		message := func(body []byte) (stream []byte) {
			frame := func(kind byte, payload []byte) {
				stream = append(append(binary.BigEndian.AppendUint32(append(stream, kind, 0, 1), uint32(len(payload))), payload...), frameEnd)
			}
			frame(1, []byte("deliver"))
			frame(contentHeaderFrame, append(binary.BigEndian.AppendUint64(make([]byte, 4), uint64(len(body))), 0, 0))
			for part := range slices.Chunk(body, fullFrame) {
				frame(bodyFrame, part)
			}
			return stream
		}
		f := frames{edit: moveHeaders, short: &shortener{keep: keep}}
		for _, body := range rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 0, 30), 1, 4).Draw(t, "bodies") {
			var got []byte
			want := message(body[:min(len(body), keep)])
			for data := message(body); len(data) > 0; {
				n := rapid.IntRange(1, len(data)).Draw(t, "cut")
				if got, data = f.append(got, data[:n]), data[n:]; bytes.Equal(got, want) != (len(data) == 0) {
					t.Fatalf("with %d bytes to come it gave %x of %x", len(data), got, want)
				}
			}
		}
	})
}
