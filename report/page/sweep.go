package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"dlxbench/internal/compare"
	"dlxbench/internal/figure"
	"dlxbench/report"
	"dlxbench/result"
)

// plotted is a number of a run that is worth a curve.
type plotted struct {
	title string
	axis  axis
	of    func(*result.Run) *float64
	// atLeast tells whether a run's true value may be higher; nil if it never is.
	atLeast func(*result.Run) bool
}

// p99Of plots a latency, which a run may lack.
func p99Of(title string, latency func(*result.Run) *result.Latency) plotted {
	return plotted{
		title: title, axis: axis{Label: "latency", Unit: unitSeconds, Log: true},
		of: func(r *result.Run) *float64 {
			if l := latency(r); l != nil && l.Count > 0 {
				return new(max(l.P99, fastest))
			}
			return nil
		},
		atLeast: func(r *result.Run) bool { return latency(r).LowerBound(latency(r).P99) },
	}
}

var (
	unservedFigure = plotted{title: "Good messages not processed", axis: axis{Label: "messages", Unit: unitCount}, of: func(r *result.Run) *float64 {
		if r.Good == nil {
			return nil
		}
		return new(float64(r.Good.NotProcessed()))
	}}
	// failedFigure stands in where no message is a good one, as when there is no consumer.
	failedFigure = plotted{title: "Messages not processed", axis: axis{Label: "messages", Unit: unitCount}, of: func(r *result.Run) *float64 {
		return new(float64(r.Messages.NotProcessed()))
	}}
	goodLatencyFigure = p99Of("Good p99 with retries", func(r *result.Run) *result.Latency { return cmp.Or(r.Good, &result.Good{}).Latency })
	latencyFigure     = p99Of("Healthy latency, p99", func(r *result.Run) *result.Latency { return r.Latency })
	goodputFigure     = plotted{title: "Goodput", axis: axis{Label: "first successes a second", Unit: unitRate}, of: reading("deliveries.goodput")}
	latenessFigure    = plotted{title: "Lateness of waits, p99", axis: axis{Label: "lateness", Unit: unitSeconds}, of: report.WorstLateness}
	wasteFigure       = plotted{title: "Deliveries a message", axis: axis{Label: "deliveries", Unit: unitCount}, of: reading("deliveries.amplification")}
)

func (v *view) sweep() section {
	runs := slices.DeleteFunc(slices.Clone(v.Runs), func(run *result.Run) bool { return run.Sweep == nil || !run.Complete })
	if len(runs) == 0 || v.Searched() {
		return section{}
	}
	// Values are spaced evenly, as typed: sweeps often go by factors, and may be words.
	slices.SortStableFunc(runs, func(a, b *result.Run) int {
		if a.Sweep.Number == nil || b.Sweep.Number == nil {
			return 0
		}
		return cmp.Compare(*a.Sweep.Number, *b.Sweep.Number)
	})
	x, place := axis{Label: report.Plain(runs[0].Sweep.Path), Unit: unitCount}, map[string]float64{}
	for _, run := range runs {
		if _, seen := place[run.Sweep.Value]; !seen {
			place[run.Sweep.Value] = float64(len(x.Ticks))
			x.Ticks = append(x.Ticks, tick{float64(len(x.Ticks)), report.Plain(run.Sweep.Value)})
		}
	}
	var charts []*chart
	marks, first := v.holdMarks(place), failedFigure
	if slices.ContainsFunc(runs, func(run *result.Run) bool { return run.Good != nil && run.Good.Published > 0 }) {
		first = unservedFigure
	}
	for _, f := range []plotted{first, goodLatencyFigure, goodputFigure, latencyFigure, latenessFigure, wasteFigure} {
		c := v.curves(runs, f, x, func(run *result.Run) float64 { return place[run.Sweep.Value] })
		c.Marks, charts = marks, append(charts, c)
	}
	intro := "Each point is a run, or the median of its repeats."
	if len(runs) < len(v.Runs) {
		intro += fmt.Sprintf(" The charts leave out %d of the %d runs, for being cut short.", len(v.Runs)-len(runs), len(v.Runs))
	}
	return section{ID: "sweep", Title: "Sweep", Intro: intro, Parts: []part{{Charts: charts}}}
}

// holdMarks says at which values each variant holds, with a line at the last of them if there is such a one.
func (v *view) holdMarks(place map[string]float64) []mark {
	var own []ownMark
	holds := report.Holds(v.Result)
	for _, h := range holds {
		m := ownMark{what: h.Phrase, owner: h.Name, colour: v.colours[h.Candidate]}
		if at, ok := place[h.Edge]; ok && h.Edge != "" {
			m.spans = []stretch{{at, at}}
		}
		own = append(own, m)
	}
	return joinMarks(own, 0)
}

// curves draws a figure over x, with a line for each variant and broker version.
func (v *view) curves(runs []*result.Run, f plotted, x axis, at func(*result.Run) float64) *chart {
	c := &chart{Title: f.title, X: x, Y: f.axis}
	runs = slices.DeleteFunc(slices.Clone(runs), func(run *result.Run) bool { return f.of(run) == nil })
	versions := result.GroupRuns(runs, func(run *result.Run) string { return run.Broker.Version })
	for _, curve := range result.GroupRuns(runs, func(run *result.Run) [2]string { return [2]string{run.Candidate(), run.Broker.Version} }) {
		variant, version := curve[0].Candidate(), curve[0].Broker.Version
		l := line{Label: report.Plain(variant), Colour: v.colours[variant], Style: points}
		if len(versions) > 1 {
			l.Label += " " + report.Plain(version)
			l.Dash = slices.IndexFunc(versions, func(runs []*result.Run) bool { return runs[0].Broker.Version == version })
		}
		values, atLeast := map[float64][]float64{}, map[float64]bool{}
		for _, run := range curve {
			values[at(run)] = append(values[at(run)], *f.of(run))
			if f.atLeast != nil && f.atLeast(run) {
				atLeast[at(run)], c.Note = true, "Where messages were left unprocessed, the point is a lower bound and reads ≥."
			}
		}
		for _, x := range slices.Sorted(maps.Keys(values)) {
			l.addBound(x, compare.Median(values[x]), atLeast[x])
		}
		c.add(l)
	}
	return c
}

func reading(path string) func(*result.Run) *float64 {
	return func(run *result.Run) *float64 { return figure.MustParsePath(path).Values(run)[0].Value }
}

func (v *view) capacity(search *result.Result) section {
	if len(search.Capacity) == 0 {
		return section{}
	}
	var charts []*chart
	for _, f := range []plotted{goodputFigure, latencyFigure, latenessFigure} {
		c := v.curves(search.Runs, f, axis{Label: "offered rate", Unit: unitRate}, (*result.Run).Offered)
		for _, found := range search.Capacity {
			if found.Rate != nil && *found.Rate > 0 && found.FailedAt != nil {
				c.Marks = append(c.Marks, mark{
					Label:  report.Plain(found.Variant) + ": holds " + report.Rate(*found.Rate) + ", fails at " + report.Rate(*found.FailedAt),
					Colour: v.colours[found.Variant], Shaded: true, Spans: []stretch{{*found.Rate, *found.FailedAt}},
				})
			}
		}
		charts = append(charts, c)
	}
	return section{
		ID: "capacity", Title: "The search", Parts: []part{{Charts: charts}, {Table: v.newTable("variant", report.Trials(search))}},
		Intro: "Each point is a trial, or the median of those at one rate, and the band is the final bracket. A trial that had plainly failed was stopped early, " +
			"so its latency would have risen further. The sections below show each variant at its capacity.",
	}
}
