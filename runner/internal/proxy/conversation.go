package proxy

import (
	"maps"
	"slices"
)

const (
	// cutAfterReplacement is Withhold and CutAfter at once. Only the proxy gives it.
	cutAfterReplacement = Withhold + 1
	// maxHeld leaves room for the frames around the largest body.
	maxHeld = maxMessage + maxMessage/64
	// maxRequests is far more than a client sends on one channel without an answer.
	maxRequests = 1 << 16
)

// conversation follows the frames of an open connection, and decides what is forwarded. It touches no socket.
type conversation struct {
	watcher    Watcher
	prefix     string
	channels   map[uint16]*channel
	newSecrets int // the update-secrets that are still to be answered

	closeUnanswered bool // the client has sent connection.close
}

// flow is one direction of a conversation.
type flow struct {
	fromClient bool
	frameLimit int
	contents   map[uint16]*content
	held       int    // in all contents
	out        []byte // what is to be forwarded
}

func newConversation(watcher Watcher, prefix string) *conversation {
	return &conversation{watcher: watcher, prefix: prefix, channels: map[uint16]*channel{}}
}

func newFlow(fromClient bool, frameLimit int) *flow {
	return &flow{fromClient: fromClient, frameLimit: frameLimit, contents: map[uint16]*content{}}
}

// follow takes the whole frames that data starts with, up to a cut or a violation.
func (c *conversation) follow(fl *flow, data []byte) (used int, cut bool, err error) {
	for !cut {
		f, err := firstFrame(data[used:], fl.frameLimit)
		if f == nil {
			return used, false, err
		}
		used += len(f)
		verdict, err := c.frame(fl, f)
		if err != nil {
			return used, false, err
		}
		cut = verdict.cuts() || verdict == cutAfterReplacement
	}
	return used, true, nil
}

func (fl *flow) forward(frames []byte, verdict Verdict) {
	if verdict == Pass || verdict == CutAfter {
		fl.out = append(fl.out, frames...)
	}
}

func (c *conversation) frame(fl *flow, f frame) (Verdict, error) {
	if f.kind() == heartbeatFrame {
		fl.forward(f, Pass)
		return Pass, nil
	}
	message := fl.contents[f.channel()]
	if message != nil && message.id != 0 {
		return c.content(fl, message, f)
	}
	if f.kind() != methodFrame {
		return Pass, violated(unexpectedFrame, "part of a message with no method before it")
	}
	id, args := f.method()
	if id.hasContent() {
		if message == nil {
			message = &content{}
			fl.contents[f.channel()] = message
		}
		message.frames = append(message.frames, f...)
		fl.held += len(f)
		return Pass, message.begin(id, args, c.prefix)
	}
	var verdict Verdict
	switch {
	case args.bad:
	case fl.fromClient:
		verdict = c.fromClient(f.channel(), id, &args, &fl.out)
	default:
		verdict = c.fromBroker(f.channel(), id, &args, &fl.out)
	}
	if args.bad {
		return Pass, id.malformed()
	}
	fl.forward(f, verdict)
	return verdict, c.channels[f.channel()].overfull()
}

func (c *conversation) content(fl *flow, message *content, f frame) (verdict Verdict, err error) {
	if fl.held += len(f); fl.held > maxHeld {
		return Pass, violated(resourceError, "more than %d bytes of unfinished messages", maxMessage)
	}
	if whole, err := message.add(f); !whole {
		return Pass, err
	}
	ch := c.channels[f.channel()]
	switch {
	case ch == nil || fl.fromClient != (message.id == basicPublish): // the peer will ignore or refuse it
	case message.id == basicPublish:
		verdict = ch.publish(&message.message)
	case message.id == basicReturn:
		c.watcher.Returned(&message.message)
	default:
		verdict = ch.deliver(message)
	}
	fl.forward(message.frames, verdict)
	fl.held -= len(message.frames)
	message.reset()
	return verdict, ch.overfull()
}

// overfull bounds what a client can make the proxy remember.
func (ch *channel) overfull() error {
	switch {
	case ch == nil:
	case len(ch.requests) > maxRequests:
		return violated(resourceError, "more than %d requests that have no answer yet", maxRequests)
	case ch.tx != nil && ch.tx.size > maxMessage:
		return violated(resourceError, "a transaction too large to follow")
	}
	return nil
}

func (c *conversation) fromClient(number uint16, id method, args *fields, out *[]byte) Verdict {
	switch ch := c.channels[number]; {
	case id == updateSecret: // the secret is for the proxy's login, not the broker's
		c.newSecrets++
		return Withhold
	case id == connectionClose:
		c.closeUnanswered = true
		c.eachChannel(func(ch *channel) { ch.fromClient(channelClose, args, out) })
	case ch != nil:
		return ch.fromClient(id, args, out)
	case id == channelOpen:
		c.channels[number] = &channel{number: number, watcher: c.watcher}
	}
	return Pass
}

func (c *conversation) fromBroker(number uint16, id method, args *fields, out *[]byte) Verdict {
	switch ch := c.channels[number]; {
	case id == connectionClose:
		c.refused(args)
		c.endChannels()
	case id == connectionClose.ok():
		c.closeUnanswered = false
	case ch == nil:
	case id == channelClose:
		c.refused(args)
		c.endChannel(ch)
	case id == channelCloseOk:
		// When two closes cross, this can come after the number has been opened again.
		if ch.closing {
			c.endChannel(ch)
		}
	default:
		return ch.fromBroker(id, args, out)
	}
	return Pass
}

func (c *conversation) refused(args *fields) { c.watcher.Refused(int(args.short()), args.name()) }

func (c *conversation) endChannel(ch *channel) {
	delete(c.channels, ch.number)
	ch.end()
}

func (c *conversation) endChannels() { c.eachChannel(c.endChannel) }

func (c *conversation) eachChannel(do func(*channel)) {
	for _, number := range slices.Sorted(maps.Keys(c.channels)) {
		do(c.channels[number])
	}
}
