package link

import "encoding/binary"

// AMQP frames: a type, a channel and a size, then the payload and one closing byte.
const (
	frameHead          = 7
	contentHeaderFrame = 2
	bodyFrame          = 3
	frameEnd           = 0xCE
	protocolHeader     = 8 // bytes that a client sends before its first frame
)

// frames follows one direction of a connection, however its bytes are cut, and edits each content header.
type frames struct {
	edit func(out, frame []byte) []byte
	// messages counts content headers, and bodyOf is that count at the end of the latest body frame.
	messages, bodyOf uint64

	short *shortener // nil where bodies pass whole

	passing int // what is left of a frame that needs no editing
	inBody  bool
	held    []byte // the start of a frame that is yet to be passed or edited
}

// skips takes n bytes that lie within a frame which needs no editing, or returns false if they do not.
func (f *frames) skips(n int) bool {
	if n > f.passing || f.shortens() {
		return false
	}
	f.pass(n)
	return true
}

func (f *frames) shortens() bool { return f.inBody && f.short != nil }

func (f *frames) pass(n int) {
	if f.passing -= n; f.passing == 0 && f.inBody {
		f.bodyOf = f.messages
	}
}

// append adds data to out, but for what it must hold back until the rest of a frame has come.
func (f *frames) append(out, data []byte) []byte {
	if len(f.held) > 0 {
		data = append(f.held, data...)
	}
	for len(data) > 0 {
		if n := min(f.passing, len(data)); n > 0 {
			if f.shortens() {
				out = f.short.take(out, data[:n], n == f.passing)
			} else {
				out = append(out, data[:n]...)
			}
			f.pass(n)
			data = data[n:]
			continue
		}
		if len(data) < frameHead {
			break
		}
		size := frameHead + int(binary.BigEndian.Uint32(data[3:])) + 1
		if data[0] != contentHeaderFrame {
			if f.passing, f.inBody = size, data[0] == bodyFrame; f.shortens() {
				f.short.begin(size - frameHead - 1)
			}
			continue
		}
		if len(data) < size {
			break
		}
		f.messages++
		if f.short != nil {
			f.short.announce(data[:size])
		}
		out, data = f.edit(out, data[:size]), data[size:]
	}
	f.held = append(f.held[:0], data...)
	return out
}
