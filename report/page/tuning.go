package page

import (
	"cmp"
	"fmt"
	"strconv"

	"dlxbench/internal/figure"
	"dlxbench/report"
	"dlxbench/result"
)

// standings are the words for a candidate's verdict, and how its bar is drawn.
var standings = []struct {
	verdict result.Verdict
	bar     line
}{
	{result.Pass, line{Label: "met the checks", Style: bars}},
	{result.Unknown, line{Label: "undecided", Colour: neutral, Style: bars}},
	{result.Fail, line{Label: "out", Colour: neutral, Dash: 1, Style: bars}},
}

// tuning shows every candidate by the objective. Names are too long for an axis, so the bars are numbered as the table's rows.
func (v *view) tuning(whole *result.Result) section {
	if whole.Tune == nil {
		return section{}
	}
	goal := objectiveOf(whole)
	var names []string
	c := &chart{Title: goal.title, Y: goal.axis, X: axis{Label: "candidate, numbered as in the table", Unit: unitCount}}
	c.X.format = func(at float64) string { return report.Plain(names[int(at)]) }
	var rows []report.Row
	out := mark{Label: "out", Colour: neutral, Shaded: true} // also of those that have no bar
	lines := make([]line, len(standings))
	for i, s := range standings {
		lines[i] = s.bar
	}
	lines[0].Colour = v.colours[cmp.Or(whole.Leader(), &result.Run{}).Candidate()]
	for _, placed := range whole.Placings() {
		for _, run := range placed.Runs {
			at, number := float64(len(names)), strconv.Itoa(len(names)+1)
			names, c.X.Ticks = append(names, number+". "+placed.Name), append(c.X.Ticks, tick{at, number})
			value, atLeast := goal.of(run), goal.atLeast != nil && goal.of(run) != nil && goal.atLeast(run)
			cell, standing := report.Optional(value, goal.axis.write), ""
			if atLeast {
				cell = "≥ " + cell
			}
			for i, s := range standings {
				if s.verdict != run.Standing() {
					continue
				}
				if standing = s.bar.Label; value != nil {
					lines[i].addBound(at, *value, atLeast)
				}
			}
			if run.Standing() != result.Pass {
				standing += ": " + placed.Phrase()
			}
			if run.Standing() == result.Fail {
				out.Spans = append(out.Spans, stretch{at - 0.5, at + 0.5})
			}
			rows = append(rows, report.Row{Label: names[len(names)-1], Cells: report.Texts(cell, standing)})
		}
	}
	for _, l := range lines {
		c.add(l)
	}
	if len(out.Spans) > 0 {
		c.Marks = []mark{out}
	}
	intro := "In the order of the ranking. A candidate that is out cannot win, whatever its figure, and may have been stopped early; one without a figure has no bar."
	if n := len(whole.NotPlayed); n > 0 {
		intro += fmt.Sprintf(" Not played: %d more.", n)
	}
	t := report.Table{Columns: []string{goal.title, "standing"}, Sections: []report.Section{{Rows: rows}}}
	return section{
		ID: "tuning", Title: "The candidates", Intro: intro + " The sections below show the first.",
		Parts: []part{{Charts: []*chart{c}}, {Table: v.newTable("candidate", t)}},
	}
}

// objectiveOf is what a tuning ranked by, or the latency of good messages if it was given no objective.
func objectiveOf(whole *result.Result) plotted {
	if whole.Tune.Objective == "" {
		return goodLatencyFigure
	}
	path, _ := figure.ParsePath(whole.Tune.Objective) // the path of a newer release gets a plain number
	y := axis{Label: "lower is better", Unit: unitCount, format: func(v float64) string { return report.InUnit(path.Unit(), v) }}
	if whole.Tune.Maximize {
		y.Label = "higher is better"
	}
	if unit := string(path.Unit()); unit == unitSeconds || unit == unitRate || unit == unitShare {
		y.Unit = unit
	}
	values := map[string]*float64{}
	for _, rank := range whole.Ranking {
		values[rank.Candidate()] = rank.Value
	}
	return plotted{title: whole.Tune.Objective, axis: y, of: func(run *result.Run) *float64 { return values[run.Candidate()] }}
}
