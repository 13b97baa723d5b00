package proxy

import (
	"encoding/binary"
	"slices"

	"dlxbench/internal/must"
)

// call is a method frame. Each argument is written as the AMQP type that its Go type stands for.
func call(channel uint16, id method, args ...any) []byte {
	var data []byte
	for _, arg := range args {
		if text, is := arg.(string); is {
			data = appendShortString(data, text)
		} else {
			data = must.Have(binary.Append(data, binary.BigEndian, arg))
		}
	}
	return appendMethod(nil, channel, id, data)
}

const (
	reserved = uint16(0)
	noBits   = byte(0)
	empty    = uint32(0) // a table or a long string
)

var heartbeat = appendFrame(nil, heartbeatFrame, 0, nil)

func header(channel uint16, size int) []byte {
	payload := binary.BigEndian.AppendUint64([]byte{0, 60, 0, 0}, uint64(size))
	return appendFrame(nil, headerFrame, channel, append(payload, 0, 0))
}

func body(channel uint16, text string) []byte {
	return appendFrame(nil, bodyFrame, channel, []byte(text))
}

func publishing(channel uint16) []byte { return call(channel, basicPublish, reserved, "", "q", noBits) }

func published(channel uint16, name string) []byte {
	return slices.Concat(publishing(channel), header(channel, TokenSize), body(channel, token(name)))
}

func delivered(channel uint16, consumer string, tag uint64, text string) []byte {
	return slices.Concat(call(channel, basicDeliver, consumer, tag, noBits, "", "q"), header(channel, len(text)), body(channel, text))
}

func opening(channel uint16) []byte { return call(channel, channelOpen, "") }

func closing(channel uint16, code uint16) []byte {
	return call(channel, channelClose, code, "", reserved, reserved)
}

// talk is a conversation with no sockets.
type talk struct {
	*diary
	conversation *conversation
	up, down     *flow
}

func newTalk(verdicts map[string]Verdict) *talk {
	d := &diary{verdicts: verdicts}
	return &talk{d, newConversation(d, prefix), newFlow(true, 4096), newFlow(false, 4096)}
}

// say returns what is forwarded of the frames.
func (k *talk) say(fl *flow, frames ...[]byte) (out []byte, cut bool) {
	_, cut, err := k.conversation.follow(fl, slices.Concat(frames...))
	out, fl.out = must.Have(fl.out, err), nil
	return out, cut
}
