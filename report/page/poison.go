package page

import (
	"maps"
	"slices"

	"dlxbench/report"
	"dlxbench/result"
)

// fastest is where a logarithmic axis of latency begins.
const fastest = 1e-6

const wasteTitle = "Useful against wasted attempts"

func (v *view) poison() section {
	var waste []*chart
	for _, run := range v.charted {
		if run.Deliveries.Count > 0 {
			waste = append(waste, v.usefulAgainstWasted(run))
		}
	}
	return section{
		ID: "poison", Title: "What failures cost",
		Intro: "Each failed attempt takes a consumer's time from healthy messages: those that never fail." + v.chartedNote(),
		Parts: []part{{Title: wasteTitle, Charts: waste}, {Title: "Healthy messages and attempts", Charts: v.healthyCharts()}},
	}
}

func (v *view) healthyCharts() []*chart {
	latency := axis{Label: "latency", Unit: unitSeconds, Log: true}
	tail := &chart{Title: "Healthy latency by percentile", X: percentileAxis, Y: latency}
	history := v.timeChart("Healthy latency over time, p99", latency, v.charted...)
	for _, run := range v.charted {
		if run.Latency != nil && run.Latency.Count > 0 {
			l := v.lineOf(run)
			if run.Latency.Unfinished > 0 {
				l.Label += " (at least)"
				tail.Note = "\"At least\": messages that were still waiting at the end enter at their age."
				history.Note = "A line ends where no healthy message got through any more."
			}
			tail.add(percentiles(l, &run.Latency.Dist, fastest))
		}
		history.add(overTime(v.lineOf(run), run, func(s *result.Sample) (float64, bool) {
			if s.Latency == nil {
				return 0, false
			}
			return max(s.Latency.P99, fastest), true
		}))
	}
	return []*chart{tail, history, v.attempts()}
}

func (v *view) usefulAgainstWasted(run *result.Run) *chart {
	c := v.timeChart(v.labels[run], axis{Label: "attempts a second", Unit: unitRate}, run)
	c.add(overTime(line{Label: "useful", Colour: v.colours[run.Candidate()], Style: area}, run, goodputIn))
	c.add(overTime(line{Label: "wasted", Colour: neutral, Dash: 1, Style: area}, run, func(s *result.Sample) (float64, bool) {
		return float64(s.Failed) / s.Span, true
	}))
	return c
}

// barOf joins high attempt counts, so that the bars stay wide enough to see. Its key sorts them.
func barOf(a result.Attempts) (key int64, label string) {
	from := int64(6)
	if a.To < from {
		return a.To, report.Count(a.To)
	}
	for _, to := range []int64{10, 32, 128, 1024} {
		if a.To <= to {
			return from, report.Count(from) + "-" + report.Count(to)
		}
		from = to + 1
	}
	return from, report.Count(from) + "+"
}

func (v *view) attempts() *chart {
	c := &chart{Title: "Attempts a message", X: axis{Label: "attempts", Unit: unitCount}, Y: axis{Label: "messages", Unit: unitCount, Log: true}}
	labels := map[int64]string{}
	for _, run := range v.charted {
		for _, a := range run.Attempts {
			key, label := barOf(a)
			labels[key] = label
		}
	}
	keys := slices.Sorted(maps.Keys(labels))
	for i, key := range keys {
		c.X.Ticks = append(c.X.Ticks, tick{float64(i), labels[key]})
	}
	for _, run := range v.charted {
		if len(run.Attempts) == 0 {
			continue
		}
		messages := map[int64]int64{}
		for _, a := range run.Attempts {
			key, _ := barOf(a)
			messages[key] += a.Messages
		}
		l := v.lineOf(run)
		l.Style = bars
		for i, key := range keys {
			l.add(float64(i), float64(messages[key]))
		}
		c.add(l)
	}
	return c
}
