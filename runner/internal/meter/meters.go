// Package meter turns times and depths into distributions and trends. It knows no message and no queue but by name.
package meter

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"dlxbench/result"
)

// Meters turns the notebooks into distributions. Only the run's own goroutine reads it.
type Meters struct {
	mu        sync.Mutex
	notebooks []*Notebook

	Recorders [Healthy]result.Recorder
	Delays    map[string]*Delay

	Warmup      time.Duration
	WriteLines  func([]byte)  // nil unless the run is traced
	LatestLag   time.Duration // the highest in the last interval
	RecordWaits func([]Wait)

	gathered Notebook
}

// NewNotebook is for one goroutine; group is nil unless it is a consumer.
func (m *Meters) NewNotebook(group *Latencies) *Notebook {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notebooks = append(m.notebooks, &Notebook{warmup: m.Warmup, group: group})
	return m.notebooks[len(m.notebooks)-1]
}

// Absorb records all that was noted since its last call, and returns the percentiles of that interval.
func (m *Meters) Absorb() (latency *result.Percentiles, late map[string]result.Percentiles) {
	all := m.gather()
	for kind := range m.Recorders {
		for _, d := range all.times[kind] {
			m.Recorders[kind].Record(d)
		}
	}
	m.LatestLag = slices.Max(append(all.times[PublishLag], 0))
	if m.RecordWaits != nil {
		m.RecordWaits(all.waits)
	}
	slices.SortFunc(all.waits, func(a, b Wait) int { return cmp.Compare(a.Arrival, b.Arrival) })
	for _, w := range all.waits {
		if m.Delays[w.Queue] == nil {
			m.Delays[w.Queue] = new(Delay)
		}
		meter := m.Delays[w.Queue]
		if meter.recent = append(meter.recent, w.Late()); w.Start >= m.Warmup {
			meter.record(w)
		}
	}
	for q, meter := range m.Delays {
		if p := percentiles(meter.recent); p != nil {
			if late == nil {
				late = map[string]result.Percentiles{}
			}
			late[q], meter.recent = *p, meter.recent[:0]
		}
	}
	return percentiles(append(all.times[Healthy], all.times[warming]...)), late
}

func (m *Meters) gather() *Notebook {
	all := &m.gathered
	for kind := range all.times {
		all.times[kind] = all.times[kind][:0]
	}
	all.waits = all.waits[:0]
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, n := range m.notebooks {
		healthy, retried := len(all.times[Healthy]), len(all.times[Retried])
		n.mu.Lock()
		for kind := range n.times {
			all.times[kind], n.times[kind] = append(all.times[kind], n.times[kind]...), n.times[kind][:0]
		}
		all.waits, n.waits = append(all.waits, n.waits...), n.waits[:0]
		all.lines, n.lines = n.lines, all.lines[:0]
		n.mu.Unlock()
		for _, d := range all.times[Healthy][healthy:] {
			n.group.Healthy.Record(d)
		}
		for _, d := range all.times[Retried][retried:] {
			n.group.Retried.Record(d)
		}
		if m.WriteLines != nil {
			m.WriteLines(all.lines)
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
		return Seconds(times[max(int(math.Ceil(q*float64(len(times))-1e-9))-1, 0)])
	}
	return &result.Percentiles{Count: int64(len(times)), Min: at(0), P50: at(0.5), P99: at(0.99), Max: at(1)}
}

// Seconds rounds to the microsecond, which keeps the series short in JSON.
func Seconds(d time.Duration) float64 { return float64(d.Round(time.Microsecond).Microseconds()) / 1e6 }

// JoinLatency joins times to success with the ages of messages that had none.
func JoinLatency(dist func(*result.Recorder) *result.Dist, done, unfinished []*result.Recorder) *result.Latency {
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
