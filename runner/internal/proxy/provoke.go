package proxy

import (
	"encoding/binary"
	"math"
)

// CloseChannels has the broker close each channel that takes from a queue, by acking a delivery that it never made.
func (p *Proxy) CloseChannels() {
	for _, c := range p.openConnections() {
		if frames := c.doomChannels(); len(frames) > 0 {
			_ = c.broker.send(frames) // a connection that fails has lost its channels too
		}
	}
}

func (c *connection) doomChannels() (frames []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conversation == nil || c.stopped {
		return nil
	}
	for number, ch := range c.channels {
		if len(ch.consumers)+len(ch.polled) > 0 && !ch.closing && !ch.doomed {
			ch.doomed, frames = true, appendMethod(frames, number, basicAck, append(binary.BigEndian.AppendUint64(nil, math.MaxInt64), 0))
		}
	}
	return frames
}
