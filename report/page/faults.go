package page

import (
	"dlxbench/result"
)

const recoveryDefined = "Recovery runs from the end of a fault until goodput and backlog are back."

func (v *view) faults() section {
	s := section{
		ID: "faults", Title: "Faults",
		Intro: recoveryDefined + " Each fault has a bar above every chart over time, and is shaded if all the runs met it alike." + v.chartedNote(),
	}
	figures := v.newTable("", v.labels.Faults(v.Result))
	if figures == nil {
		return s
	}
	goodput := v.timeChart("Goodput", axis{Label: "first successes a second", Unit: unitRate}, v.charted...)
	for _, run := range v.charted {
		goodput.add(overTime(v.lineOf(run), run, goodputIn))
	}
	s.Parts = []part{{Table: figures, Charts: []*chart{goodput, v.blocked()}}}
	return s
}

func (v *view) blocked() *chart {
	c := v.timeChart("Publishers blocked by the broker", axis{Label: "share of the time", Unit: unitShare}, v.charted...)
	for _, run := range v.charted {
		if run.Publish.Blocked > 0 {
			c.add(overTime(v.lineOf(run), run, func(s *result.Sample) (float64, bool) { return min(1, s.Blocked/s.Span), true }))
		}
	}
	return c
}
