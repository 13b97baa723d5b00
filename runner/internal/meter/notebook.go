package meter

import (
	"sync"
	"time"

	"dlxbench/result"
)

// Timing is a kind of time that is measured.
type Timing int

// The timings. Healthy and Retried are a consumer group's, and only the series shows the last.
const (
	PublishLag Timing = iota
	Confirm
	WakeLag
	PacerLag
	StampLag
	Healthy
	Retried
	warming // latency during the warm-up
	timings
)

// Wait is one message's stay in a queue that it expired from.
type Wait struct {
	Queue                   string
	Start, Nominal, Arrival time.Duration
	Backlog                 time.Duration
}

// Late is negative for one that came early.
func (w Wait) Late() time.Duration { return w.Arrival - w.Start - w.Nominal }

// Notebook holds one goroutine's timings until the next sample, so that the
// histograms exist once and no lock is shared between consumers.
type Notebook struct {
	mu     sync.Mutex
	times  [timings][]time.Duration
	waits  []Wait
	lines  []byte // of the trace
	warmup time.Duration
	group  *Latencies // nil unless it is a consumer's
}

// Latencies are one consumer group's times to success.
type Latencies struct{ Healthy, Retried result.Recorder }

// Note adds the time from start to end, unless it started in the warm-up.
func (n *Notebook) Note(kind Timing, start, end time.Duration) {
	if start < n.warmup {
		if kind != Healthy {
			return
		}
		kind = warming
	}
	n.mu.Lock()
	n.times[kind] = append(n.times[kind], end-start)
	n.mu.Unlock()
}

// AddLine takes a line of the trace, which write appends to those so far.
func (n *Notebook) AddLine(write func(lines []byte) []byte) {
	n.mu.Lock()
	n.lines = write(n.lines)
	n.mu.Unlock()
}

// AddWait takes a wait that has ended.
func (n *Notebook) AddWait(w Wait) {
	n.mu.Lock()
	n.waits = append(n.waits, w)
	n.mu.Unlock()
}
