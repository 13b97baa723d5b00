package page

import (
	"slices"
	"strings"

	"dlxbench/internal/compare"
	"dlxbench/report"
	"dlxbench/result"
)

// table is one of report's, in which the headings that name a run have its colour.
type table struct {
	report.Table
	Corner  string                    // what the rows are; "" if they are measures, and the columns runs
	colours map[string]*int           // by label
	figures map[string]compare.Figure // by label, in the table of a pair
}

// Drawn is for the template: whether a last column has intervals.
func (t *table) Drawn() bool { return len(t.figures) > 0 }

// Intervals is for the template.
func (t *table) Intervals(row report.Row) []interval { return intervalsOf(t.figures[row.Label]) }

// longCell is the length from which a cell may wrap.
const longCell = 22

// Class is for the template: the tone of a cell, whether it is empty, and whether it may wrap.
func (t *table) Class(cell report.Cell) string {
	class := string(cell.Tone)
	if cell.Text == report.NotMeasured {
		class += " none"
	}
	if len(cell.Text) >= longCell {
		class += " long"
	}
	return strings.TrimSpace(class)
}

// Span is for the template: the number of columns, with that of the row headings.
func (t *table) Span() int { return len(t.Columns) + 1 }

// Fates is for the template: those that the table names, to be defined under it.
func (t *table) Fates() []result.Fate {
	var names []string
	for _, s := range t.Sections {
		for _, row := range s.Rows {
			for _, cell := range row.Cells {
				names = append(names, cell.Fates...)
			}
		}
	}
	return fatesAmong(names)
}

// ColumnHeading is for the template.
func (t *table) ColumnHeading(text string) heading { return t.heading(text, t.Corner == "") }

// RowHeading is for the template.
func (t *table) RowHeading(text string) heading { return t.heading(text, t.Corner != "") }

// heading gives no colour to a measure, though a variant may have its name.
func (t *table) heading(text string, ofRun bool) heading {
	if !ofRun {
		return heading{Text: text}
	}
	return heading{text, t.colours[text]}
}

// heading names a row or column; one that stands for a run has its colour.
type heading struct {
	Text   string
	Colour *int
}

func (v *view) heading(run *result.Run) heading {
	return heading{v.labels[run], new(v.colours[run.Candidate()])}
}

// runNoun heads a column of runs.
func (v *view) runNoun() string {
	if v.Audit != nil {
		return "trial"
	}
	return "variant"
}

// newTable is nil for a table without rows.
func (v *view) newTable(corner string, from report.Table) *table {
	if !slices.ContainsFunc(from.Sections, func(s report.Section) bool { return len(s.Rows) > 0 }) {
		return nil
	}
	t := &table{Table: from, Corner: corner, colours: map[string]*int{}}
	for run, label := range v.labels {
		t.colours[label] = v.heading(run).Colour
	}
	return t
}

// lead is the table of the whole result, though the view may be of only its best runs.
func (v *view) lead(whole *result.Result) *table {
	if whole.Tune != nil { // its sections have one candidate, so colours would tell nothing apart
		return new(view).newTable("candidate", report.Choice(whole))
	}
	t := v.newTable("variant", report.Choice(whole))
	if t != nil && whole.Searched() {
		for _, run := range v.Runs {
			t.colours[run.Variant] = v.heading(run).Colour
		}
	}
	return t
}

// maxTabled is how many wait queues, and how many dead-letter queues, the tables detail.
const maxTabled = 24

func (v *view) figures() section {
	return section{ID: "figures", Title: "All figures", Parts: []part{{Table: v.newTable("", v.labels.Variants(v.Result, maxTabled))}}}
}
