package page

import (
	"github.com/dustin/go-humanize"

	"dlxbench/internal/notation"
	"dlxbench/report"
	"dlxbench/result"
)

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
