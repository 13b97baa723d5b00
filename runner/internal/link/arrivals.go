package link

import (
	"sync"
	"time"

	"dlxbench/runner/internal/fifo"
)

// arrivals knows when each delivery of a connection was read from its socket. It counts
// messages as their one channel numbers its delivery tags.
type arrivals struct {
	mu    sync.Mutex
	reads fifo.Ring[socketRead]
}

type socketRead struct {
	last uint64 // the last message of which this read ended a body frame
	at   time.Time
}

func (a *arrivals) note(last uint64, at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reads.Push(socketRead{last, at})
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
