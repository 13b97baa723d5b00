package metrics

import (
	"maps"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"dlxbench/result"
)

var phases = []result.Phase{
	result.Installing, result.Booting, result.Waiting, result.Declaring, result.Publishing, result.Draining, result.Counting, result.Cleaning,
}

// collector exposes the latest snapshot, on top of the totals of the runs before it.
type collector struct {
	mu      sync.Mutex
	variant string
	phase   result.Phase
	run     *result.Run
	earlier readings // replaced, never changed, so that a scrape can read it unlocked

	scrape sync.Mutex
	sums   map[series]float64 // as last reported
}

func newCollector() *collector { return &collector{earlier: readings{}, sums: map[series]float64{}} }

func (c *collector) observe(variant string, p result.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.run != nil && (variant != c.variant || slices.Index(phases, p.Phase) < slices.Index(phases, c.phase)) {
		c.earlier, c.run = c.earlier.with(c.variant, c.run).totals(), nil
	}
	c.variant, c.phase = variant, p.Phase
	if p.Run != nil {
		c.run = p.Run
	}
}

// Describe names nothing, which the registry allows; what exists depends on the run.
func (*collector) Describe(chan<- *prometheus.Desc) {}

// Collect works from the snapshot, so that a slow scrape cannot hold up the run.
func (c *collector) Collect(out chan<- prometheus.Metric) {
	c.scrape.Lock()
	defer c.scrape.Unlock()
	c.mu.Lock()
	variant, phase, run, earlier := c.variant, c.phase, c.run, c.earlier
	c.mu.Unlock()

	all := earlier.with(variant, run)
	if phase != "" {
		for _, p := range phases {
			all.add(&runPhase, oneIf(p == phase), variant, string(p))
		}
	}
	for s, r := range all {
		if s.family == &latency || s.family == &retriedLatency {
			// A sum comes from a rounded mean, and the least dip would read as a restart.
			r.sum = max(r.sum, c.sums[s])
			c.sums[s] = r.sum
		}
		out <- s.metric(r)
	}
}

// series is a family with its label values, the variant first.
type series struct {
	family *family
	labels [5]string
}

// reading is the value of a series; for a summary, that is its count.
type reading struct {
	value, sum float64
	quantiles  map[float64]float64
}

type readings map[series]reading

func (all readings) add(f *family, value float64, labels ...string) series {
	s := series{family: f}
	copy(s.labels[:], labels)
	r := all[s]
	r.value += value
	all[s] = r
	return s
}

func (all readings) addDist(f *family, d *result.Dist, labels ...string) {
	if d == nil {
		return
	}
	s := all.add(f, float64(d.Count), labels...)
	all[s] = reading{all[s].value, all[s].sum + d.Mean*float64(d.Count), map[float64]float64{0.5: d.P50, 0.9: d.P90, 0.99: d.P99, 0.999: d.P999}}
}

// with returns a copy that has a run added, if there is one.
func (all readings) with(variant string, run *result.Run) readings {
	all = maps.Clone(all)
	if run != nil {
		all.addRun(variant, run)
	}
	return all
}

// totals drops what describes only the run under way.
func (all readings) totals() readings {
	kept := readings{}
	for s, r := range all {
		if s.family.kind != prometheus.GaugeValue {
			kept[s] = reading{value: r.value, sum: r.sum}
		}
	}
	return kept
}

func (s series) metric(r reading) prometheus.Metric {
	f := s.family
	desc := prometheus.NewDesc("dlxbench_"+f.name, f.help, append([]string{"variant"}, f.labels...), nil)
	labels := s.labels[:1+len(f.labels)]
	var metric prometheus.Metric
	var err error
	if f.kind == summary {
		metric, err = prometheus.NewConstSummary(desc, uint64(r.value), r.sum, r.quantiles, labels...)
	} else {
		metric, err = prometheus.NewConstMetric(desc, f.kind, r.value, labels...)
	}
	if err != nil {
		return prometheus.NewInvalidMetric(desc, err)
	}
	return metric
}
