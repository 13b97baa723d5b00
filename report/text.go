// Package report shows results to people. It formats and lays out what package result
// holds, and neither measures nor judges.
package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"dlxbench/result"
)

const (
	proseWidth    = 80
	tableWidth    = 100
	maxCellWidth  = 44 // a label and one column always fit
	textQueues    = 6  // of each kind
	textFindings  = 5  // of each code in a run
	overviewAbove = 8  // runs
	maxSideBySide = 12 // runs
	findingRuns   = 2  // that spell out each code, in a result with an overview
	gutter        = "  "
)

// Text writes the summary of a result: the answer, the variants side by side, the findings.
func Text(w io.Writer, r *result.Result) error {
	var out strings.Builder
	answer := Summarise(r)
	for _, paragraph := range []string{answer.Warning, answer.Verdict, answer.Scale, strings.Join(answer.Comparison, " "), setting(r)} {
		if paragraph != "" {
			out.WriteString(Wrap(paragraph, "", "") + "\n")
		}
	}
	if len(r.Capacity) > 0 {
		writeTable(&out, Choice(r))
		writeTable(&out, Trials(r))
		r = r.AtCapacity()
		out.WriteString("At capacity:\n\n")
	}
	if len(r.Runs) > overviewAbove {
		writeTable(&out, Overview(r))
	}
	if len(r.Runs) <= maxSideBySide {
		writeTable(&out, Variants(r, textQueues))
	}
	writeFindings(&out, r.Runs)
	_, err := io.WriteString(w, strings.TrimRight(out.String(), "\n")+"\n")
	return err
}

func setting(r *result.Result) string {
	var versions []string
	for _, run := range r.Runs {
		if v := run.Broker.Version; v != "" && !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
	}
	text := r.Scenario
	if len(versions) > 0 {
		text += " on RabbitMQ " + strings.Join(versions, ", ")
	}
	if i := slices.IndexFunc(r.Runs, func(run *result.Run) bool { return run.Sweep != nil }); i >= 0 && len(r.Capacity) == 0 {
		text += ", sweeping " + r.Runs[i].Sweep.Path
	}
	return text
}

// writeTable repeats the table for as many columns at a time as fit the width.
func writeTable(out *strings.Builder, table Table) {
	labelWidth := 0
	widths := make([]int, len(table.Columns))
	for i, column := range table.Columns {
		widths[i] = runewidth.StringWidth(cell(column))
	}
	for _, section := range table.Sections {
		for _, row := range section.Rows {
			labelWidth = max(labelWidth, runewidth.StringWidth(cell(row.Label)))
			for i, text := range row.Cells {
				widths[i] = max(widths[i], runewidth.StringWidth(cell(text)))
			}
		}
	}
	for from, to := 0, 0; from < len(widths); from = to {
		for used := len(gutter) + labelWidth; to < len(widths) && used+len(gutter)+widths[to] <= tableWidth; to++ {
			used += len(gutter) + widths[to]
		}
		writeColumns(out, table.Slice(from, to), labelWidth, widths[from:to])
	}
}

func writeColumns(out *strings.Builder, table Table, labelWidth int, widths []int) {
	line := func(row Row) {
		out.WriteString(gutter + runewidth.FillRight(cell(row.Label), labelWidth))
		for i, text := range row.Cells {
			out.WriteString(gutter + runewidth.FillLeft(cell(text), widths[i]))
		}
		out.WriteString("\n")
	}
	line(Row{Cells: table.Columns})
	for _, section := range table.Sections {
		out.WriteString(Wrap(section.Title, "", ""))
		for _, row := range section.Rows {
			line(row)
		}
		if section.Note != "" {
			out.WriteString(Wrap(section.Note, gutter, gutter))
		}
	}
	out.WriteString("\n")
}

// cell cuts long text in the middle, since generated names differ at their ends.
func cell(text string) string {
	text = Plain(text)
	width := runewidth.StringWidth(text)
	if width <= maxCellWidth {
		return text
	}
	const half = maxCellWidth / 2
	return runewidth.Truncate(text, half, "…") + runewidth.TruncateLeft(text, width-half, "")
}

func writeFindings(out *strings.Builder, runs []*result.Run) {
	title, omitted := "Findings\n", 0
	labels := Label(runs)
	raisedBy := map[string][]string{}
	for _, run := range runs {
		shown := map[string]int{}
		for _, finding := range run.Findings {
			if shown[finding.Code] == 0 && len(runs) > overviewAbove {
				raisedBy[finding.Code] = append(raisedBy[finding.Code], labels[run])
			}
			if shown[finding.Code]++; shown[finding.Code] > textFindings || len(raisedBy[finding.Code]) > findingRuns {
				omitted++
				continue
			}
			out.WriteString(title + Wrap(fmt.Sprintf("%s (%s): %s", finding.Code, labels[run], finding.Message), gutter, gutter+gutter))
			title = ""
		}
	}
	for _, code := range slices.Sorted(maps.Keys(raisedBy)) {
		if names := raisedBy[code]; len(names) > findingRuns {
			out.WriteString(Wrap(code+" also in: "+list(names[findingRuns:])+".", gutter, gutter+gutter))
		}
	}
	if omitted > 0 {
		fmt.Fprintf(out, "%sresult.json has %d more with these codes.\n", gutter, omitted)
	}
}

// Wrap makes text plain and breaks it into lines of 80 columns, the first starting
// with first and the others with indent.
func Wrap(text, first, indent string) string {
	var out strings.Builder
	line, gap := first, ""
	room := max(proseWidth-runewidth.StringWidth(indent), proseWidth/2)
	for word := range strings.FieldsSeq(Plain(text)) {
		for piece := range strings.SplitSeq(runewidth.Wrap(word, room), "\n") {
			if gap != "" && runewidth.StringWidth(line+gap+piece) > proseWidth {
				out.WriteString(line + "\n")
				line, gap = indent, ""
			}
			line, gap = line+gap+piece, " "
		}
	}
	return out.String() + line + "\n"
}
