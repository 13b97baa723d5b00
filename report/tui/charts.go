package tui

import (
	"cmp"
	"maps"
	"slices"

	"dlxbench/report"
	"dlxbench/result"
)

// maxCurves keeps a chart of hundreds of queues readable.
const maxCurves = 5

// charts leaves out lateness where no message can wait.
func (v view) charts() []panel {
	e := v.current()
	second := e.lastSecond()
	panels := []panel{
		v.chartPanel("Throughput per second", report.Rate, "no samples yet", v.rateCurves(second)),
		v.chartPanel("Queue depth, messages", report.Number, "no depths yet", v.depthCurves(second)),
		v.chartPanel("Healthy latency", report.Seconds, "none processed yet", v.latencyCurves(second)),
	}
	waits := len(e.totals.Delays) > 0
	for _, q := range e.totals.Queues {
		waits = waits || q.Role == result.RoleWait
	}
	if waits {
		panels = append(panels, v.chartPanel("Lateness past nominal, p99", report.Seconds, "none back from a wait yet", v.lateCurves(second)))
	}
	return panels
}

func (v view) chartPanel(title string, format func(float64) string, empty string, curves []curve) panel {
	c := chart{samples: v.current().series.Samples, curves: curves, format: format, empty: empty, marked: v.current().disturbed}
	return panel{title, func(width, height int) []string { return c.draw(v.theme, width, height) }}
}

// labelled is a curve whose legend gives its value in the last second.
func labelled(name string, pen ink, second result.Sample, format func(float64) string, value func(result.Sample) (float64, bool)) curve {
	figure := report.NotMeasured
	if now, ok := value(second); ok {
		figure = format(now)
	}
	return curve{name + " " + figure, pen, value}
}

func (v view) rateCurves(second result.Sample) []curve {
	rate := func(name string, pen ink, count func(result.Sample) int64) curve {
		return labelled(name, pen, second, report.Number, func(s result.Sample) (float64, bool) { return perSecond(count(s), s), s.Span > 0 })
	}
	load := rate("published", v.dim, func(s result.Sample) int64 { return s.Published })
	if v.current().totals.Publish.TargetRate != nil { // else a publisher runs at max
		load = labelled("offered", v.dim, second, report.Number, func(s result.Sample) (float64, bool) {
			if s.Offered == nil || s.Span <= 0 {
				return 0, false
			}
			return *s.Offered / s.Span, true
		})
	}
	return []curve{
		rate("goodput", v.good, func(s result.Sample) int64 { return s.Processed }),
		rate("poison", v.bad, func(s result.Sample) int64 { return s.Poison }),
		load,
	}
}

func (v view) latencyCurves(second result.Sample) []curve {
	percentile := func(name string, pen ink, pick func(*result.Percentiles) float64) curve {
		return labelled(name, pen, second, report.Seconds, func(s result.Sample) (float64, bool) {
			if s.Latency == nil {
				return 0, false
			}
			return pick(s.Latency), true
		})
	}
	return []curve{
		percentile("p50", v.colour(0), func(p *result.Percentiles) float64 { return p.P50 }),
		percentile("p99", v.warn, func(p *result.Percentiles) float64 { return p.P99 }),
	}
}

func (v view) depthCurves(second result.Sample) (curves []curve) {
	run := v.current().totals
	names := highest(run, second.Depth, func(depth int64) float64 { return float64(depth) })
	// By name, roles sort as dead, wait, work; a short legend then keeps the dead-letter queue.
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(run.Queues[a].Role, run.Queues[b].Role) })
	for i, name := range names {
		c := labelled(name, v.colour(i), second, report.Number, func(s result.Sample) (float64, bool) {
			depth, polled := s.Depth[name]
			return float64(depth), polled
		})
		c.legend += slope(run.Queues[name])
		curves = append(curves, c)
	}
	return curves
}

// slope is the fitted growth of a dead-letter queue, once there is one.
func slope(q *result.Queue) string {
	if q == nil || q.Role != result.RoleDead || q.Growth == nil {
		return ""
	}
	return " (" + report.Growth(*q.Growth) + ")"
}

func (v view) lateCurves(second result.Sample) (curves []curve) {
	run := v.current().totals
	delays := maps.Clone(run.Delays)
	maps.DeleteFunc(delays, func(_ string, d *result.Delay) bool { return d.Late == nil || d.Nominal == nil })
	for i, name := range highest(run, delays, func(d *result.Delay) float64 { return d.Late.P99 }) {
		c := labelled(name, v.colour(i), second, report.Seconds, func(s result.Sample) (float64, bool) {
			late, seen := s.Late[name]
			return late.P99, seen
		})
		c.legend += " past " + report.Nominal(delays[name].Nominal)
		curves = append(curves, c)
	}
	return curves
}

// highest names the queues with the highest scores, in the scenario's order so that they keep their colours.
func highest[T any](run *result.Run, values map[string]T, score func(T) float64) (names []string) {
	for name := range run.QueuesInOrder() {
		if _, ok := values[name]; ok {
			names = append(names, name)
		}
	}
	return report.Highest(names, maxCurves, func(name string) float64 { return score(values[name]) })
}
