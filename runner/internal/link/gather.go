package link

import (
	"errors"
	"os"
	"time"

	"dlxbench/runner/internal/socket"
)

// RabbitMQ writes four or five small deliveries at a time, and waking for them costs more than handling them.
// So a read waits for one in gatherShare of the deliveries that are sure to come, or for gatherTime.
const (
	gatherShare = 32
	gatherTime  = time.Millisecond
	gatherStep  = 4 << 10 // bytes; rounding spares most changes of the socket's option
	leastFlood  = 256
)

// Expect says how many deliveries are on their way. It holds until the next call, or until they fail to come.
func (w *wire) Expect(deliveries int64) { w.expected.Store(deliveries) }

// receive reads the socket once, and returns the earliest time at which what it read can have come.
func (w *wire) receive() (n int, came time.Time, err error) {
	began, held := time.Now(), time.Duration(0)
	if w.wakeAfter(w.worthGathering()); w.gathering > 0 {
		w.deadlineSet = time.Time{}
		_ = w.conn.SetReadDeadline(began.Add(gatherTime)) // it fails only where the read will
		if n, err = w.stream.Read(w.buffer); !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, began, err
		}
		w.Expect(0)
		w.wakeAfter(0)
		held = time.Since(began)
	}
	if began.Sub(w.deadlineSet) > time.Second {
		w.deadlineSet = began
		_ = w.conn.SetReadDeadline(began.Add(silenceLimit))
	}
	n, err = w.stream.Read(w.buffer)
	return n, time.Now().Add(-held), err
}

// worthGathering is in bytes.
func (w *wire) worthGathering() int {
	expected := w.expected.Load()
	if expected < leastFlood || w.in.messages == 0 || w.Unbatched {
		return 0
	}
	return int(min(uint64(expected)*(w.received/w.in.messages)/gatherShare, maxBatch)) / gatherStep * gatherStep
}

func (w *wire) wakeAfter(bytes int) {
	if bytes != w.gathering && socket.WakeAfter(w.conn, max(bytes, 1)) {
		w.gathering = bytes
	}
}
