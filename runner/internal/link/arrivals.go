package link

import (
	"encoding/binary"
	"sync"
	"time"

	"dlxbench/runner/internal/fifo"
)

// AMQP frames: a type, a channel and a size, then the payload and one closing byte.
const (
	frameHead          = 7
	contentHeaderFrame = 2
	bodyFrame          = 3
)

// arrivals knows when each delivery of a connection was read from its socket. It follows only
// the lengths of frames, and counts messages as their one channel numbers its delivery tags.
type arrivals struct {
	head      [frameHead]byte
	filled    int // of head
	remaining int // of the frame, once head is whole
	messages  uint64

	mu    sync.Mutex
	reads fifo.Ring[socketRead]
}

type socketRead struct {
	last uint64 // the last message of which this read ended a body frame
	at   time.Time
}

func (a *arrivals) scan(data []byte) {
	var last uint64
	for len(data) > 0 {
		if a.filled < frameHead {
			copied := copy(a.head[a.filled:], data)
			data, a.filled = data[copied:], a.filled+copied
			a.remaining = int(binary.BigEndian.Uint32(a.head[3:])) + 1
			continue
		}
		skipped := min(a.remaining, len(data))
		if data, a.remaining = data[skipped:], a.remaining-skipped; a.remaining > 0 {
			break
		}
		if a.filled = 0; a.head[0] == contentHeaderFrame {
			a.messages++
		} else if a.head[0] == bodyFrame {
			last = a.messages
		}
	}
	if last > 0 {
		a.mu.Lock()
		a.reads.Push(socketRead{last, time.Now()})
		a.mu.Unlock()
	}
}

// ReadAt is when the delivery with this tag had come whole. Tags must be asked for in rising order.
func (a *arrivals) ReadAt(tag uint64) (at time.Time, known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.reads.Size > 0 && a.reads.First().last < tag || a.reads.Size > 1 && a.reads.At(1).last == tag {
		a.reads.Pop()
	}
	if a.reads.Size == 0 {
		return at, false
	}
	return a.reads.First().at, true
}
