package compare

import (
	"fmt"
	"slices"
	"strings"

	"dlxbench/internal/figure"
	"dlxbench/result"
)

// metric is a path, or the capacity, with how to read it from a group.
type metric struct {
	path     figure.Path
	capacity bool
	// usual marks a default figure, which is shown only where there is something to see.
	usual bool
}

const capacityRate = "capacity.rate"

var defaultPaths = []string{
	"deliveries.goodput", "latency.p50", "latency.p99", "retried_latency.p99", "delays[*].late.p99",
	"deliveries.amplification", "poison.share", "queues[*].growth", "good.latency.p99", "good.parked",
	"messages.parked", "messages.pending", "messages.dropped", "messages.lost", "faults[*].recovery",
	"broker.cpu_per_message", "broker.max_memory",
}

func parseMetric(text string) (metric, error) {
	if strings.EqualFold(text, capacityRate) {
		return metric{capacity: true}, nil
	}
	path, err := figure.ParsePath(text)
	if err != nil && strings.HasPrefix(text, "capacity") {
		return metric{}, fmt.Errorf("%q cannot be compared; the figure of a search is %s", text, capacityRate)
	}
	return metric{path: path}, err
}

func defaultMetrics(searched bool) []metric {
	if searched {
		return []metric{{capacity: true}}
	}
	var metrics []metric
	for _, text := range defaultPaths {
		metrics = append(metrics, metric{path: figure.MustParsePath(text), usual: true})
	}
	return metrics
}

// readings are what one group measured of a metric.
type readings struct {
	paths     []string // each that matched, measured or not
	values    map[string][]figure.Reading
	runs      int  // that count
	saturated bool // in every run, so that none counts
}

func (r *readings) add(v figure.Reading) {
	if _, known := r.values[v.Path]; !known {
		r.paths, r.values[v.Path] = append(r.paths, v.Path), nil
	}
	if v.Value != nil {
		r.values[v.Path] = append(r.values[v.Path], v)
	}
}

// read leaves out a figure of the broker that was taken another way than in the baseline, since the two differ in what they count.
func (m metric) read(g, base *group) readings {
	r := readings{values: map[string][]figure.Reading{}}
	if m.capacity {
		for _, search := range g.searches {
			cutShort := !search.Confirmed && search.Rate != nil && *search.Rate > 0
			r.add(figure.Reading{Path: capacityRate, Value: search.Rate, LowerBound: cutShort || search.FailedAt == nil || search.LimitedBy == result.ByHarness})
		}
		r.runs = len(g.searches)
		return r
	}
	for _, run := range g.runs {
		distorted := run.Harness.Saturated && m.path.IsTiming()
		if !distorted {
			r.runs++
		}
		read := m.path.Judged
		if m.usual {
			read = m.path.Values
		}
		for _, v := range read(run) {
			if m.usual && !worthShowing(run, v) {
				continue
			}
			if distorted || strings.HasPrefix(v.Path, "broker.") && base.brokerSource() != "" && run.Broker.Source != base.brokerSource() {
				v.Value = nil
			}
			if m.path.LacksKernelTime(run) { // as does the other side
				v.LowerBound = false
			}
			r.add(v)
		}
	}
	r.saturated = r.runs == 0 && len(g.runs) > 0
	return r
}

// worthShowing keeps the growth of dead-letter queues only, and a fault with no recovery.
func worthShowing(run *result.Run, v figure.Reading) bool {
	if name, ok := strings.CutPrefix(v.Path, "queues["); ok && run.Queues[strings.TrimSuffix(name, "].growth")].Role != result.RoleDead {
		return false
	}
	return v.Value != nil || strings.HasPrefix(v.Path, "faults[")
}

// figures has one figure for each path that matched on either side.
func (m metric) figures(base, other *group) []Figure {
	a, b := m.read(base, base), m.read(other, base)
	unit := m.path.Unit()
	if m.capacity {
		unit = figure.UnitRate
	}
	var figures []Figure
	for _, path := range slices.Concat(a.paths, slices.DeleteFunc(b.paths, func(p string) bool { _, both := a.values[p]; return both })) {
		f := Figure{
			Path: path, Unit: unit, LowerIsWorse: m.capacity || m.path.LowerIsWorse(),
			Baseline: estimate(a.values[path], a.runs), Other: estimate(b.values[path], b.runs),
		}
		if f.judge(); a.saturated || b.saturated {
			f.Outcome = Saturated
		}
		figures = append(figures, f)
	}
	return figures
}
