package page

import (
	"fmt"
	"math"
	"slices"

	"dlxbench/internal/notation"
	"dlxbench/report"
	"dlxbench/result"

	"github.com/dustin/go-humanize"
)

// maxQueues is how many queues of a kind get charts.
const maxQueues = 8

// worstQueues names the charted runs' queues that have a score, the highest maxQueues of
// them in the scenario's order, with a note if that leaves any out.
func (v *view) worstQueues(score func(run *result.Run, name string) (float64, bool)) (names []string, note string) {
	scores := map[string]float64{}
	for _, run := range v.charted {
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
	names, note := v.worstQueues(func(run *result.Run, name string) (float64, bool) {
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
		history := timeChart("Lateness over time, p99", lateness, runs...)
		var nominals []string
		for _, run := range runs {
			tail.add(percentiles(v.lineOf(run), run.Delays[name].Late, math.Inf(-1)))
			history.add(overTime(v.lineOf(run), run, func(s *result.Sample) (float64, bool) {
				late, ok := s.Late[name]
				return late.P99, ok
			}))
			if nominal := report.Nominal(run.Delays[name].Nominal); !slices.Contains(nominals, nominal) {
				nominals = append(nominals, nominal)
			}
		}
		nominal := "nominal"
		if len(nominals) == 1 {
			nominal += " " + nominals[0]
		}
		s.Parts = append(s.Parts, part{Title: name + " (" + nominal + ")", Charts: []*chart{v.distribution(runs, name, nominal), tail, history}})
	}
	return s
}

func (v *view) chartedNote() string {
	if len(v.charted) == len(v.Runs) {
		return ""
	}
	return fmt.Sprintf(" The charts show %d of the %d runs.", len(v.charted), len(v.Runs))
}

const bins = 48

// distribution always shows some of the early side, and ends soon after p99 so that one straggler does not flatten it.
func (v *view) distribution(runs []*result.Run, queue, nominal string) *chart {
	lowest, highest, latest := 0.0, 0.001, 0.0
	for _, run := range runs {
		late := run.Delays[queue].Late
		lowest, highest, latest = min(lowest, late.Min), max(highest, min(late.P99*1.3, late.Max)), max(latest, late.Max)
	}
	width := (highest - lowest) / bins
	// Bins start at the nominal, so that none mixes early with late.
	first, last := min(int(math.Floor(lowest/width))-1, -bins/6), int(highest/width)+1
	c := &chart{
		Title: "Distribution", X: axis{Label: "actual minus nominal", Unit: unitSeconds}, Y: axis{Label: "share of waits", Unit: unitShare},
		Marks: []mark{{float64(first) * width, 0, "early"}, {0, 0, nominal}},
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
			{
				Title: "Dead-letter queues", Table: v.outlooks(), Charts: dead,
				Note: "The thin line is fitted from the end of the longest retry chain to the end of publishing." + deadNote,
			},
			{Title: "Work and wait queues", Note: othersNote, Charts: others},
		},
	}
}

func (v *view) depthCharts(dead bool) (charts []*chart, note string) {
	ofKind := func(q *result.Queue) bool {
		return q != nil && (q.Role == result.RoleDead) == dead && q.MaxDepth != nil
	}
	names, note := v.worstQueues(func(run *result.Run, name string) (float64, bool) {
		if q := run.Queues[name]; ofKind(q) && *q.MaxDepth > 0 {
			return float64(*q.MaxDepth), true
		}
		return 0, false
	})
	for _, name := range names {
		c := timeChart(name, axis{Label: "messages in the queue", Unit: unitCount}, v.charted...)
		for _, run := range v.charted {
			q := run.Queues[name]
			if !ofKind(q) {
				continue
			}
			c.add(overTime(v.lineOf(run), run, func(s *result.Sample) (float64, bool) {
				depth, polled := s.Depth[name]
				return float64(depth), polled
			}))
			if dead && q.Fit != nil && q.Growth != nil {
				fit := v.lineOf(run)
				fit.Label, fit.Style = "fit "+report.Growth(*q.Growth), fitted
				fit.add(q.Fit.From, q.Fit.Depth)
				fit.add(q.Fit.To, q.Fit.Depth+*q.Growth*(q.Fit.To-q.Fit.From))
				c.add(fit)
			}
		}
		charts = append(charts, c)
	}
	return charts, note
}

func (v *view) outlooks() *table {
	t := report.Table{Columns: []string{"queue", "depth at the end", "growth", "messages an hour", "bodies an hour", "full after"}}
	var rows []report.Row
	for _, run := range v.charted {
		shown := 0
		for name, q := range run.QueuesInOrder() {
			if q.Role != result.RoleDead || shown == maxTabled {
				continue
			}
			shown++
			hourly := []string{report.NotMeasured, report.NotMeasured, report.NotMeasured}
			if outlook, growing := run.Outlook(name); outlook.Full {
				hourly[2] = "full already"
			} else if growing {
				hourly = []string{report.Number(outlook.MessagesPerHour), humanize.IBytes(uint64(outlook.BytesPerHour)), "no limit"}
				if outlook.FullIn != nil {
					hourly[2] = notation.Span(*outlook.FullIn)
				}
			}
			cells := []string{name, report.Optional(q.Depth, report.Count), report.Optional(q.Growth, report.Growth)}
			rows = append(rows, report.Row{Label: v.labels[run], Cells: append(cells, hourly...)})
		}
	}
	t.Sections = []report.Section{{Rows: rows}}
	return v.newTable("variant", t)
}
