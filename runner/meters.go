package runner

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"dlxbench/result"
)

// meters turns the notebooks into distributions. Only the run's own goroutine reads it.
type meters struct {
	mu        sync.Mutex
	notebooks []*notebook

	recorders [latencyTiming]result.Recorder
	delays    map[string]*delayMeter

	warmup      time.Duration
	writeLines  func([]byte)  // nil unless the run is traced
	latestLag   time.Duration // the highest in the last interval
	recordWaits func([]waitTiming)

	gathered notebook
}

func (m *meters) newNotebook(group *latencies) *notebook {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notebooks = append(m.notebooks, &notebook{warmup: m.warmup, group: group})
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
	if m.recordWaits != nil {
		m.recordWaits(all.waits)
	}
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
			late[q], meter.recent = *p, meter.recent[:0]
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
		if m.writeLines != nil {
			m.writeLines(all.lines)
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

// latency joins times to success with the ages of messages that had none.
func latency(dist func(*result.Recorder) *result.Dist, done, unfinished []*result.Recorder) *result.Latency {
	d := dist(result.Union(slices.Concat(done, unfinished)...))
	if d == nil {
		return nil
	}
	out := &result.Latency{Dist: *d}
	if ages := result.Union(unfinished...).Summary(); ages != nil {
		out.Unfinished, out.Youngest = ages.Count, &ages.Min
	}
	return out
}
