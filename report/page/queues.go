package page

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"dlxbench/internal/notation"
	"dlxbench/report"
	"dlxbench/result"

	"github.com/dustin/go-humanize"
)

// maxQueues is how many queues of a kind get charts.
const maxQueues = 8

// worstQueues names the runs' queues that have a score, the highest maxQueues of
// them in the scenario's order, with a note if that leaves any out.
func worstQueues(runs []*result.Run, score func(run *result.Run, name string) (float64, bool)) (names []string, note string) {
	scores := map[string]float64{}
	for _, run := range runs {
		for name := range run.QueuesInOrder() {
			if s, ok := score(run, name); ok {
				if _, seen := scores[name]; !seen {
					names = append(names, name)
				}
				scores[name] = max(scores[name], s)
			}
		}
	}
	if len(names) > maxQueues {
		note = fmt.Sprintf(" These are the worst %d of %d queues.", maxQueues, len(names))
	}
	return report.Highest(names, maxQueues, func(name string) float64 { return scores[name] }), note
}

func timed(run *result.Run, queue string) bool {
	d := run.Delays[queue]
	return d != nil && d.Late != nil && d.Nominal != nil && d.Late.Count > 0
}

func (v *view) delays() section {
	names, note := worstQueues(v.Runs, func(run *result.Run, name string) (float64, bool) {
		if !timed(run, name) {
			return 0, false
		}
		return run.Delays[name].Late.P99, true
	})
	s := section{
		ID: "delays", Title: "Actual against nominal delay",
		Intro: "A TTL promises at least its length, never exactly. Lateness is the actual wait minus the nominal one; below zero a message came early." + note + v.chartedNote(),
	}
	for _, name := range names {
		runs := slices.DeleteFunc(slices.Clone(v.charted), func(run *result.Run) bool { return !timed(run, name) })
		lateness := axis{Label: "lateness", Unit: unitSeconds}
		tail := &chart{Title: "Lateness by percentile", X: percentileAxis, Y: lateness}
		history := v.timeChart("Lateness over time, p99", lateness, runs...)
		for _, run := range runs {
			tail.add(percentiles(v.lineOf(run), run.Delays[name].Late, math.Inf(-1)))
			history.add(overTime(v.lineOf(run), run, func(s *result.Sample) (float64, bool) {
				late, ok := s.Late[name]
				return late.P99, ok
			}))
		}
		p := part{Title: name, Table: v.waits(name), Charts: []*chart{v.distribution(runs, name), tail, history}}
		if nominal, shared := v.sharedNominal(name); shared {
			p.Title += " (nominal " + nominal + ")"
		}
		s.Parts = append(s.Parts, p)
	}
	return s
}

// nominalOf gives a wait as it was played and, under a time scale, as it was written.
func nominalOf(run *result.Run, queue string) string {
	d := run.Delays[queue].Nominal
	if written := report.NominalAsWritten(run, d); written != report.NotMeasured {
		return report.Nominal(d) + ", written as " + written
	}
	return report.Nominal(d)
}

// sharedNominal is the wait in a queue, if all the runs agree on it.
func (v *view) sharedNominal(queue string) (string, bool) {
	var nominals []string
	for _, run := range v.Runs {
		if timed(run, queue) {
			nominals = append(nominals, nominalOf(run, queue))
		}
	}
	return nominals[0], len(slices.Compact(nominals)) == 1
}

// waits has a row for every run that timed the queue, charted or not.
func (v *view) waits(queue string) *table {
	var rows []report.Row
	for _, run := range v.Runs {
		if !timed(run, queue) {
			continue
		}
		d := run.Delays[queue]
		actual := []string{report.NotMeasured, report.NotMeasured}
		if d.Actual != nil && d.Actual.Count > 0 {
			actual = []string{report.Seconds(d.Actual.P50), report.Seconds(d.Actual.P99)}
		}
		rows = append(rows, report.Row{Label: v.labels[run], Cells: report.Texts(slices.Concat(
			[]string{report.Seconds(d.Late.P50), report.Seconds(d.Late.P99), nominalOf(run, queue)}, actual, []string{report.Count(d.Late.Count)},
		)...)})
	}
	return v.newTable(v.runNoun(), report.Table{
		Columns: []string{"late p50", "late p99", "nominal", "actual p50", "actual p99", "waits timed"}, Sections: []report.Section{{Rows: rows}},
	})
}

const bins = 48

// distribution always shows some of the early side, and ends soon after p99 so that one straggler does not flatten it.
func (v *view) distribution(runs []*result.Run, queue string) *chart {
	lowest, highest, latest := 0.0, 0.001, 0.0
	for _, run := range runs {
		late := run.Delays[queue].Late
		lowest, highest, latest = min(lowest, late.Min), max(highest, min(late.P99*1.3, late.Max)), max(latest, late.Max)
	}
	width := (highest - lowest) / bins
	// Bins start at the nominal, so that none mixes early with late.
	first, last := min(int(math.Floor(lowest/width))-1, -bins/6), int(highest/width)+1
	x := axis{Label: "actual minus nominal", Unit: unitSeconds, Bin: width, format: func(from float64) string {
		return report.Seconds(from) + " to " + report.Seconds(from+width)
	}}
	c := &chart{
		Title: "Distribution", X: x, Y: axis{Label: "share of waits", Unit: unitShare},
		Marks: []mark{{Label: "early", Colour: neutral, Shaded: true, Spans: []stretch{{float64(first) * width, 0}}}},
	}
	if latest >= float64(last+1)*width {
		c.Note = "Under 1% lie beyond the right edge, up to " + report.Seconds(latest) + "."
	}
	for _, run := range runs {
		late := run.Delays[queue].Late
		buckets, err := late.Buckets()
		if err != nil {
			continue
		}
		counts := map[int]int64{}
		for _, bucket := range buckets {
			counts[int(math.Floor(bucket.Value/width))] += bucket.Count
		}
		l := v.lineOf(run)
		l.Style = steps
		for bin := first; bin <= last+1; bin++ {
			l.add(float64(bin)*width, float64(counts[bin])/float64(late.Count))
		}
		c.add(l)
	}
	return c
}

func (v *view) depths() section {
	dead, deadNote := v.depthCharts(true)
	others, othersNote := v.depthCharts(false)
	return section{
		ID: "depths", Title: "Queue growth", Intro: v.chartedNote(),
		Parts: []part{
			{Title: "Dead-letter queues", Table: v.outlooks(), Note: deadNote, Charts: dead},
			{Title: "Work and wait queues", Note: othersNote, Charts: others},
		},
	}
}

func (v *view) depthCharts(dead bool) (charts []*chart, note string) {
	ofKind := func(q *result.Queue) bool {
		return q != nil && (q.Role == result.RoleDead) == dead && q.MaxDepth != nil
	}
	names, note := worstQueues(v.charted, func(run *result.Run, name string) (float64, bool) {
		if q := run.Queues[name]; ofKind(q) && *q.MaxDepth > 0 {
			return float64(*q.MaxDepth), true
		}
		return 0, false
	})
	for _, name := range names {
		runs := slices.DeleteFunc(slices.Clone(v.charted), func(run *result.Run) bool { return !ofKind(run.Queues[name]) })
		c := v.timeChart(name, axis{Label: "messages in the queue", Unit: unitCount}, runs...)
		for _, run := range runs {
			q := run.Queues[name]
			c.add(overTime(v.lineOf(run), run, func(s *result.Sample) (float64, bool) {
				depth, polled := s.Depth[name]
				return float64(depth), polled
			}))
			if dead && q.Fit != nil && q.Growth != nil {
				c.Note = "A pale band is the line whose slope is the growth, over the time that it was fitted to."
				fit := v.lineOf(run)
				fit.Label, fit.Style = fit.Label+", fitted "+report.Growth(*q.Growth), fitted
				c.add(overTime(fit, run, func(s *result.Sample) (float64, bool) {
					t := momentOf(s)
					return q.Fit.Depth + *q.Growth*(t-q.Fit.From), t >= q.Fit.From && t <= q.Fit.To
				}))
			}
		}
		charts = append(charts, c)
	}
	return charts, note
}

func (v *view) outlooks() *table {
	t := report.Table{Columns: []string{"queue", "depth at the end", "growth", "messages an hour", "bodies an hour", "full after"}}
	var rows []report.Row
	leftOut, withFaults := 0, false
	for _, run := range v.Runs {
		shown := 0
		for name, q := range run.QueuesInOrder() {
			if q.Role != result.RoleDead {
				continue
			}
			if shown == maxTabled {
				leftOut++
				continue
			}
			shown++
			hourly := []string{report.NotMeasured, report.NotMeasured, report.NotMeasured}
			if outlook, growing := run.Outlook(name); outlook.Full {
				hourly[2] = "full already"
			} else if growing && len(run.Faults) > 0 { // what a fault parked is no trend
				withFaults = true
			} else if growing {
				hourly = []string{report.Number(outlook.MessagesPerHour), humanize.IBytes(uint64(outlook.BytesPerHour)), "no limit"}
				if outlook.FullIn != nil {
					hourly[2] = notation.Span(*outlook.FullIn)
				}
			}
			cells := []string{name, report.Optional(q.Depth, report.Count), report.Optional(q.Growth, report.Growth)}
			rows = append(rows, report.Row{Label: v.labels[run], Cells: report.Texts(append(cells, hourly...)...)})
		}
	}
	t.Sections = []report.Section{{Rows: rows}}
	if leftOut > 0 {
		t.Sections[0].Note = fmt.Sprintf("These are the first %d such queues of each run; result.json has the other %d.", maxTabled, leftOut)
	}
	if withFaults {
		t.Sections[0].Note = strings.TrimSpace(t.Sections[0].Note + " Growth in a run with faults is not projected.")
	}
	return v.newTable(v.runNoun(), t)
}
