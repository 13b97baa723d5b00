package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/mattn/go-runewidth"
)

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
			for i, c := range row.Cells {
				widths[i] = max(widths[i], runewidth.StringWidth(cell(c.Text)))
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
		for i, c := range row.Cells {
			out.WriteString(gutter + runewidth.FillLeft(cell(c.Text), widths[i]))
		}
		out.WriteString("\n")
	}
	line(Row{Cells: Texts(table.Columns...)})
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

func cell(text string) string { return shortened(text, maxCellWidth) }

// shortened cuts long text in the middle, since generated names differ at their ends.
func shortened(text string, limit int) string {
	text = Plain(text)
	width, half := runewidth.StringWidth(text), limit/2
	if width <= limit {
		return text
	}
	return runewidth.Truncate(text, half, "…") + runewidth.TruncateLeft(text, width-half, "")
}

// writePairTable never folds the table, since a change means nothing apart from its figures.
func writePairTable(out *strings.Builder, table Table) {
	var lines strings.Builder
	columns := tabwriter.NewWriter(&lines, 0, 0, len(gutter), ' ', 0)
	for _, row := range slices.Concat([]Row{{Cells: Texts(table.Columns...)}}, table.Sections[0].Rows) {
		line := gutter + cell(row.Label)
		for _, c := range row.Cells {
			line += "\t" + cell(c.Text)
		}
		_, _ = fmt.Fprintln(columns, line) // a Builder cannot fail
	}
	_ = columns.Flush()
	for line := range strings.Lines(lines.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}
