package runner

import (
	"cmp"
	"math"
	"slices"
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
	queue                   *queue
	start, nominal, arrival time.Duration
	backlog                 time.Duration
}

func (w waitTiming) late() time.Duration { return w.arrival - w.start - w.nominal }

// notebook holds one goroutine's timings until the next sample, so that the
// histograms exist once and no lock is shared between consumers.
type notebook struct {
	mu    sync.Mutex
	times [timings][]time.Duration
	waits []waitTiming
	lines []byte     // of the trace
	group *latencies // nil unless it is a consumer's
}

// latencies are one consumer group's times to success.
type latencies struct{ healthy, retried result.Recorder }

func (n *notebook) add(kind timing, d time.Duration) {
	n.mu.Lock()
	n.times[kind] = append(n.times[kind], d)
	n.mu.Unlock()
}

// note adds the time from start to end, unless it started in the warm-up.
func (r *run) note(n *notebook, kind timing, start, end time.Duration) {
	switch {
	case start >= r.plan.Warmup:
		n.add(kind, end-start)
	case kind == latencyTiming:
		n.add(warmingTiming, end-start)
	}
}

func (n *notebook) addWait(w waitTiming) {
	n.mu.Lock()
	n.waits = append(n.waits, w)
	n.mu.Unlock()
}

// meters turns the notebooks into distributions. Only the run's own goroutine reads it.
type meters struct {
	mu        sync.Mutex
	notebooks []*notebook

	recorders [latencyTiming]result.Recorder
	delays    map[*queue]*delayMeter

	warmup      time.Duration
	tracer      *tracer
	latestLag   time.Duration // the highest in the last interval
	recordWaits func([]waitTiming)

	gathered notebook
}

func (m *meters) newNotebook() *notebook {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notebooks = append(m.notebooks, new(notebook))
	return m.notebooks[len(m.notebooks)-1]
}

// absorb records all that was noted since its last call, and returns the percentiles of that interval.
func (m *meters) absorb() (latency *result.Percentiles, late map[string]result.Percentiles) {
	all := m.gather()
	for kind := range m.recorders {
		for _, d := range all.times[kind] {
			m.recorders[kind].Record(d)
		}
	}
	m.latestLag = slices.Max(append(all.times[lagTiming], 0))
	m.recordWaits(all.waits)
	slices.SortFunc(all.waits, func(a, b waitTiming) int { return cmp.Compare(a.arrival, b.arrival) })
	for _, w := range all.waits {
		if m.delays[w.queue] == nil {
			m.delays[w.queue] = new(delayMeter)
		}
		meter := m.delays[w.queue]
		if meter.recent = append(meter.recent, w.late()); w.start >= m.warmup {
			meter.record(w)
		}
	}
	for q, meter := range m.delays {
		if p := percentiles(meter.recent); p != nil {
			if late == nil {
				late = map[string]result.Percentiles{}
			}
			late[q.Name], meter.recent = *p, meter.recent[:0]
		}
	}
	return percentiles(append(all.times[latencyTiming], all.times[warmingTiming]...)), late
}

func (m *meters) gather() *notebook {
	all := &m.gathered
	for kind := range all.times {
		all.times[kind] = all.times[kind][:0]
	}
	all.waits = all.waits[:0]
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, n := range m.notebooks {
		healthy, retried := len(all.times[latencyTiming]), len(all.times[retriedTiming])
		n.mu.Lock()
		for kind := range n.times {
			all.times[kind], n.times[kind] = append(all.times[kind], n.times[kind]...), n.times[kind][:0]
		}
		all.waits, n.waits = append(all.waits, n.waits...), n.waits[:0]
		all.lines, n.lines = n.lines, all.lines[:0]
		n.mu.Unlock()
		for _, d := range all.times[latencyTiming][healthy:] {
			n.group.healthy.Record(d)
		}
		for _, d := range all.times[retriedTiming][retried:] {
			n.group.retried.Record(d)
		}
		if m.tracer != nil {
			m.tracer.write(all.lines)
		}
	}
	return all
}

func percentiles(times []time.Duration) *result.Percentiles {
	if len(times) == 0 {
		return nil
	}
	slices.Sort(times)
	at := func(q float64) float64 {
		return seconds(times[max(int(math.Ceil(q*float64(len(times))-1e-9))-1, 0)])
	}
	return &result.Percentiles{Count: int64(len(times)), Min: at(0), P50: at(0.5), P99: at(0.99), Max: at(1)}
}

// seconds rounds to the microsecond, which keeps the series short in JSON.
func seconds(d time.Duration) float64 { return float64(d.Round(time.Microsecond).Microseconds()) / 1e6 }

// blockedBy is how much later the deadline of a message ahead must be to count as blocking.
const blockedBy = 10 * time.Millisecond

// delayMeter sets actual against nominal delay for one queue.
type delayMeter struct {
	nominal, actual, late, backlog result.Recorder
	early, blocked                 int64
	recent                         []time.Duration
	ahead                          waitTiming // the one with the latest deadline so far
}

func (m *delayMeter) record(w waitTiming) {
	late := w.late()
	m.nominal.Record(w.nominal)
	m.actual.Record(w.arrival - w.start)
	m.late.Record(late)
	if late < 0 {
		m.early++
	}
	if w.backlog >= 0 {
		m.backlog.Record(max(min(w.backlog, late), 0))
	}
	switch overtaken := m.ahead.start + m.ahead.nominal - w.start - w.nominal; {
	case overtaken <= 0:
		m.ahead = w
	case overtaken > blockedBy && late > blockedBy && m.ahead.nominal > w.nominal:
		m.blocked++
	}
}

func (m *delayMeter) total(dist func(*result.Recorder) *result.Dist) *result.Delay {
	actual := &m.actual
	if nominal, constant := m.nominal.Constant(); constant {
		// Three digits of 30 s would hide a millisecond; three digits of the lateness do not.
		actual = m.late.Shifted(nominal)
	}
	return &result.Delay{
		Nominal: dist(&m.nominal), Actual: dist(actual), Late: dist(&m.late), Backlog: dist(&m.backlog),
		Early: m.early, Blocked: m.blocked,
	}
}
