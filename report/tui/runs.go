package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"dlxbench/report"
)

var runColumns = []string{"goodput", "poison", "p99", "parked", "lost", "verdict"}

// runColumnWidths leaves the names some room where a verdict is as long as "fail (expected)".
func (v view) runColumnWidths() []int {
	verdict := 0
	for _, e := range v.runs {
		verdict = max(verdict, 1+len(report.RunVerdict(e.totals)))
	}
	if verdict > 8 {
		return []int{10, 10, 10, 8, 7, verdict}
	}
	return []int{10, 10, 10, 10, 8, 8}
}

func (v view) runsPanel() panel {
	if v.Audit {
		return panel{"Trials", v.runTable}
	}
	return panel{"Variants", v.runTable}
}

// runTable keeps the latest runs if there is no room for all.
func (v view) runTable(width, height int) []string {
	widths := v.runColumnWidths()
	row := func(label string, cells []string) string {
		var figures strings.Builder
		for i, cell := range cells {
			figures.WriteString(alignRight(" "+cell, widths[i]))
		}
		return spread(label, figures.String(), width)
	}
	shown := v.runs[max(0, len(v.runs)-max(0, height-1)):]
	earlier := ""
	if hidden := len(v.runs) - len(shown); hidden > 0 {
		earlier = "… " + report.Count(int64(hidden)) + " earlier"
	}
	lines := []string{v.dim.on(row(earlier, runColumns))}
	for _, e := range shown {
		lines = append(lines, row(v.name(e), v.runCells(e)))
	}
	return lines
}

func (v view) name(e *entry) string { return v.colour(e.colour).on("● " + report.Plain(e.label)) }

func (v view) runCells(e *entry) []string {
	run, cells := e.totals, slices.Repeat([]string{report.NotMeasured}, len(runColumns))
	if run.Window > 0 {
		cells[0], cells[1] = report.Rate(run.Deliveries.Goodput), report.Rate(run.Poison.Rate)
	}
	cells[2] = report.HealthyP99(run)
	cells[5] = v.dim.on("running")
	if e.finished {
		if run.Census.Finished {
			cells[3] = report.Count(run.Messages.Parked)
		}
		cells[4] = report.Optional(run.Lost(), report.Count)
		cells[5] = v.verdictInk(report.RunVerdict(run)).on(report.RunVerdict(run))
		if v.Audit {
			cells[5] = v.dim.on("played")
		}
	}
	return cells
}

func (v view) findingsPanel() panel { return panel{"Findings", v.findings} }

// findings puts the latest run's first. They are given whole if there is room, else a line each.
func (v view) findings(width, height int) []string {
	var brief, whole []string
	for _, e := range slices.Backward(v.runs) {
		run := *e.totals
		run.Findings = e.findings
		for _, finding := range report.Findings(&run) {
			if len(brief) > height {
				break
			}
			head, message := v.name(e)+" "+v.strong.on(finding.Heading()), report.Plain(finding.Message)
			brief, whole = append(brief, head+" "+message), append(whole, head)
			for line := range strings.SplitSeq(ansi.Wrap(message, width-2, ""), "\n") {
				whole = append(whole, "  "+line)
			}
		}
	}
	switch {
	case len(brief) == 0:
		return []string{v.dim.on("none so far")}
	case len(whole) <= height:
		return whole
	default:
		return brief[:min(len(brief), height)]
	}
}
