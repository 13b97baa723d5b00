package page

import (
	"cmp"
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
}

var (
	goodputFigure = plotted{"Goodput", axis{Label: "first successes a second", Unit: unitRate}, reading("deliveries.goodput")}
	latencyFigure = plotted{"Healthy latency, p99", axis{Label: "latency", Unit: unitSeconds, Log: true}, func(r *result.Run) *float64 {
		if r.Latency == nil || r.Latency.Count == 0 {
			return nil
		}
		return new(max(r.Latency.P99, fastest))
	}}
	latenessFigure = plotted{"Lateness of waits, p99", axis{Label: "lateness", Unit: unitSeconds}, report.WorstLateness}
	wasteFigure    = plotted{"Deliveries a message", axis{Label: "deliveries", Unit: unitCount}, reading("deliveries.amplification")}
	failedFigure   = plotted{"Not processed", axis{Label: "share of messages", Unit: unitShare}, func(r *result.Run) *float64 {
		if r.Messages.Published == 0 {
			return nil
		}
		return new(1 - float64(r.Messages.Processed)/float64(r.Messages.Published))
	}}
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
	for _, f := range []plotted{goodputFigure, latencyFigure, latenessFigure, wasteFigure, failedFigure} {
		charts = append(charts, v.curves(runs, f, x, func(run *result.Run) float64 { return place[run.Sweep.Value] }))
	}
	return section{ID: "sweep", Title: "Sweep", Intro: "Each point is a run, or the median of its repeats.", Parts: []part{{Charts: charts}}}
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
		values := map[float64][]float64{}
		for _, run := range curve {
			values[at(run)] = append(values[at(run)], *f.of(run))
			if f.title == latencyFigure.title && run.Latency.LowerBound(run.Latency.P99) {
				c.Note = "Where messages starved, the true value is higher."
			}
		}
		for _, x := range slices.Sorted(maps.Keys(values)) {
			l.add(x, compare.Median(values[x]))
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
				c.Marks = append(c.Marks, mark{From: *found.Rate, To: *found.FailedAt, Label: report.Plain(found.Variant) + " " + report.Rate(*found.Rate)})
			}
		}
		charts = append(charts, c)
	}
	return section{
		ID: "capacity", Title: "The search", Parts: []part{{Charts: charts}, {Table: v.newTable("variant", report.Trials(search))}},
		Intro: "Each point is a trial, and the band is the final bracket. A trial that had plainly failed was stopped early, " +
			"so its latency would have risen further. The sections below show each variant at its capacity.",
	}
}
