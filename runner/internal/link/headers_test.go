package link

import (
	"bytes"
	"encoding/binary"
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
