package proxy

// content is a message whose frames are held until the last has come, since a watcher hears of it first.
type content struct {
	id      method // 0 between messages
	frames  []byte
	headed  bool
	missing uint64 // of the body

	message  Message
	tag      uint64 // of a delivery
	consumer string
	search   tokenSearch
}

// begin reads the method of a message.
func (c *content) begin(id method, args fields, prefix string) error {
	c.id, c.headed = id, false
	c.search = tokenSearch{prefix: prefix, found: c.search.found[:0], firstOnly: id == basicDeliver || id == basicGetOk}
	switch id {
	case basicPublish:
		args.short()
	case basicReturn:
		args.short()
		args.shortString()
	case basicDeliver:
		setText(&c.consumer, args.shortString())
		fallthrough
	case basicGetOk:
		c.tag = args.longLong()
	}
	c.message.Redelivered = c.search.firstOnly && args.bits()[0]
	if c.message.readRoute(&args); args.bad {
		return id.malformed()
	}
	return nil
}

// add takes the frames after the method, and reports whether the message is whole.
func (c *content) add(f frame) (whole bool, err error) {
	// What the message points to must be in the held copy, as the socket's buffer is used again.
	c.frames = append(c.frames, f...)
	payload := frame(c.frames[len(c.frames)-len(f):]).payload()
	switch {
	case f.kind() == headerFrame && !c.headed:
		header := fields{rest: payload}
		header.long() // the class and the weight
		c.headed, c.missing = true, header.longLong()
		if header.bad || !c.message.readProperties(header.rest) {
			return false, violated(syntaxError, "a message with properties that cannot be read")
		}
		if c.missing > maxMessage {
			return false, violated(resourceError, "a message of %d bytes, over the limit of %d", c.missing, maxMessage)
		}
		c.search.scan(header.rest)
	case f.kind() == bodyFrame && c.headed:
		if uint64(len(payload)) > c.missing {
			return false, violated(frameError, "a body longer than its header says")
		}
		c.missing -= uint64(len(payload))
		c.search.scanPiece(payload)
	default:
		return false, violated(unexpectedFrame, "a frame of type %d out of turn in a message", f.kind())
	}
	c.message.Tokens = c.search.found
	return c.missing == 0, nil
}

func (c *content) reset() { c.id, c.frames, c.message.headers = 0, emptied(c.frames), nil }

// emptied keeps a buffer for use again, unless a rare large message has grown it.
func emptied(buffer []byte) []byte {
	if cap(buffer) > 1<<20 {
		return nil
	}
	return buffer[:0]
}
