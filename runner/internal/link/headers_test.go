package link

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestHeadersAreWrappedAndUnwrappedHoweverTheStreamIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		some := func(name string) []byte { return rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(t, name) }
		long := func(to, data []byte) []byte {
			return append(binary.BigEndian.AppendUint32(to, uint32(len(data))), data...)
		}
		frame := func(to []byte, kind byte, payload []byte) []byte {
			return append(long(append(to, kind, 0, 1), payload), 0xCE)
		}
		var plain, wrapped []byte
		for range rapid.IntRange(1, 5).Draw(t, "messages") {
			flags := rapid.Byte().Draw(t, "flags")
			start := append(make([]byte, 12), flags, 0)
			for _, flag := range []byte{0x80, 0x40} {
				if text := some("text"); flags&flag != 0 {
					start = append(append(start, byte(len(text))), text...)
				}
			}
			before, after := bytes.Clone(start), bytes.Clone(start)
			if table := some("table"); flags&0x20 != 0 {
				if before, after = long(before, table), long(after, table); len(table) > 0 {
					after = long(bytes.Clone(start), long([]byte{0, 'x'}, table))
				}
			}
			rest, body := some("rest"), some("body")
			plain = frame(frame(plain, contentHeaderFrame, append(before, rest...)), bodyFrame, body)
			wrapped = frame(frame(wrapped, contentHeaderFrame, append(after, rest...)), bodyFrame, body)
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
		if got := through(frames{edit: wrapHeaders}, plain); !bytes.Equal(got, wrapped) {
			t.Fatalf("wrapped as %x, want %x", got, wrapped)
		}
		if got := through(frames{edit: unwrapHeaders}, wrapped); !bytes.Equal(got, plain) {
			t.Fatalf("unwrapped as %x, want %x", got, plain)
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
		f := frames{edit: wrapHeaders, short: &shortener{keep: keep}}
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
