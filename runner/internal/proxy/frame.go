package proxy

import (
	"encoding/binary"
	"fmt"
)

// A frame is a type, a channel and a size, then the payload and one closing byte.
type frame []byte

const (
	frameHead = 7
	frameEnd  = 0xCE

	methodFrame    = 1
	headerFrame    = 2
	bodyFrame      = 3
	heartbeatFrame = 8

	// maxMessage is the most that RabbitMQ can be set to take.
	maxMessage = 512 << 20
)

func (f frame) kind() byte      { return f[0] }
func (f frame) channel() uint16 { return binary.BigEndian.Uint16(f[1:]) }
func (f frame) payload() []byte { return f[frameHead : len(f)-1] }

// method reads a method frame up to its arguments.
func (f frame) method() (method, fields) {
	args := fields{rest: f.payload()}
	id := method(args.long())
	return id, args
}

// firstFrame returns the frame that data starts with, or nil if more of it is to come.
// The limit is on the payload: RabbitMQ, too, forgives clients that leave the other 8 bytes out of the count.
func firstFrame(data []byte, limit int) (frame, error) {
	if len(data) < frameHead {
		return nil, nil
	}
	if kind := data[0]; (kind < methodFrame || kind > bodyFrame) && kind != heartbeatFrame {
		return nil, violated(frameError, "a frame of the unknown type %d", kind)
	}
	size := binary.BigEndian.Uint32(data[3:])
	if int64(size) > int64(limit) {
		return nil, violated(frameError, "a frame of %d bytes, over the limit of %d", size, limit)
	}
	end := frameHead + int(size)
	if len(data) <= end {
		return nil, nil
	}
	if data[end] != frameEnd {
		return nil, violated(frameError, "a frame that does not end where its size says")
	}
	return data[:end+1], nil
}

func appendFrame(to []byte, kind byte, channel uint16, payload []byte) []byte {
	to = binary.BigEndian.AppendUint16(append(to, kind), channel)
	return append(appendLongString(to, payload), frameEnd)
}

func appendMethod(to []byte, channel uint16, id method, args []byte) []byte {
	return appendFrame(to, methodFrame, channel, append(binary.BigEndian.AppendUint32(nil, uint32(id)), args...))
}

// Reply codes of connection.close.
const (
	replySuccess    = 200
	accessRefused   = 403
	frameError      = 501
	syntaxError     = 502
	unexpectedFrame = 505
	resourceError   = 506
)

// violation is something that a peer sent, for which the proxy closes the connection.
type violation struct {
	code uint16
	sent string
}

func violated(code uint16, format string, args ...any) error {
	return &violation{code, fmt.Sprintf(format, args...)}
}

func (v *violation) Error() string { return v.sent }

func closeFrame(code uint16, text string) []byte {
	args := appendShortString(binary.BigEndian.AppendUint16(nil, code), text)
	return appendMethod(nil, 0, connectionClose, append(args, 0, 0, 0, 0)) // it blames no method
}
