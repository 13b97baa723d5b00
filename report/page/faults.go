package page

import (
	"math"

	"dlxbench/internal/notation"
	"dlxbench/report"
	"dlxbench/result"
)

func (v *view) faults() section {
	s := section{
		ID: "faults", Title: "Faults",
		Intro: "Recovery runs from the end of a fault until goodput and backlog are back. Faults are shaded on every chart over time." + v.chartedNote(),
	}
	figures := v.newTable("", report.Faults(v.Result))
	if figures == nil {
		return s
	}
	goodput := timeChart("Goodput", axis{Label: "first successes a second", Unit: unitRate}, v.charted...)
	blocked := timeChart("Publishers blocked by the broker", axis{Label: "share of the time", Unit: unitShare}, v.charted...)
	for _, run := range v.charted {
		goodput.add(overTime(v.lineOf(run), run, goodputIn))
		if run.Publish.Blocked > 0 {
			blocked.add(overTime(v.lineOf(run), run, func(s *result.Sample) (float64, bool) { return min(1, s.Blocked/s.Span), true }))
		}
	}
	s.Parts = []part{{Table: figures, Charts: []*chart{goodput, blocked}}}
	return s
}

// faultMarks shades each distinct fault of the runs. One that several of them met in the same
// quarter second gets one band, as long as the longest, which names a target only if they share it.
func faultMarks(runs []*result.Run) []mark {
	type moment struct {
		do      string
		quarter float64
	}
	var marks []mark
	index := map[moment]int{}
	for _, run := range runs {
		for _, f := range run.Faults {
			band := mark{From: notation.Significant(f.At, 6), To: notation.Significant(report.FaultEnd(run, f), 6), Label: report.Plain(report.FaultName(f))}
			at := moment{f.Do, math.Round(f.At * 4)}
			i, seen := index[at]
			if !seen {
				index[at], marks = len(marks), append(marks, band)
				continue
			}
			if marks[i].To = max(marks[i].To, band.To); marks[i].Label != band.Label {
				marks[i].Label = report.Plain(f.Do)
			}
		}
	}
	return marks
}
