package runner

import (
	"sync"
	"time"

	"dlxbench/result"
)

type timing int

const (
	lagTiming timing = iota
	confirmTiming
	wakeTiming
	pacerTiming
	stampTiming
	// The rest have no recorder of the run's: the first two are a consumer group's, and only the series shows the last.
	latencyTiming
	retriedTiming
	warmingTiming // latency during the warm-up
	timings
)

// waitTiming is one message's stay in a queue that it expired from.
type waitTiming struct {
	queue                   string
	start, nominal, arrival time.Duration
	backlog                 time.Duration
}

func (w waitTiming) late() time.Duration { return w.arrival - w.start - w.nominal }

// notebook holds one goroutine's timings until the next sample, so that the
// histograms exist once and no lock is shared between consumers.
type notebook struct {
	mu     sync.Mutex
	times  [timings][]time.Duration
	waits  []waitTiming
	lines  []byte // of the trace
	warmup time.Duration
	group  *latencies // nil unless it is a consumer's
}

// latencies are one consumer group's times to success.
type latencies struct{ healthy, retried result.Recorder }

// note adds the time from start to end, unless it started in the warm-up.
func (n *notebook) note(kind timing, start, end time.Duration) {
	if start < n.warmup {
		if kind != latencyTiming {
			return
		}
		kind = warmingTiming
	}
	n.mu.Lock()
	n.times[kind] = append(n.times[kind], end-start)
	n.mu.Unlock()
}

// addLine takes a line of the trace, which write appends to those so far.
func (n *notebook) addLine(write func(lines []byte) []byte) {
	n.mu.Lock()
	n.lines = write(n.lines)
	n.mu.Unlock()
}

func (n *notebook) addWait(w waitTiming) {
	n.mu.Lock()
	n.waits = append(n.waits, w)
	n.mu.Unlock()
}
