package page

import (
	"slices"
	"strings"

	"dlxbench/report"
	"dlxbench/result"
)

// table is one of report's, in which the headings that name a run have its colour.
type table struct {
	report.Table
	Corner  string
	colours map[string]*int // by label
}

// Heading is for the template.
func (t *table) Heading(text string) heading { return heading{text, t.colours[text]} }

// heading names a row or column; one that stands for a run has its colour.
type heading struct {
	Text   string
	Colour *int
}

func (v *view) heading(run *result.Run) heading {
	return heading{v.labels[run], new(v.colours[run.Candidate()])}
}

// newTable is nil for a table without rows.
func (v *view) newTable(corner string, from report.Table) *table {
	if !slices.ContainsFunc(from.Sections, func(s report.Section) bool { return len(s.Rows) > 0 }) {
		return nil
	}
	t := &table{from, corner, map[string]*int{}}
	for run, label := range v.labels {
		t.colours[label] = v.heading(run).Colour
	}
	return t
}

// maxTabled is how many wait queues, and how many dead-letter queues, the tables detail.
const maxTabled = 24

func (v *view) figures() section {
	return section{ID: "figures", Title: "All figures", Parts: []part{{Table: v.newTable("", report.Variants(v.Result, maxTabled))}}}
}

// tone is the class of a cell that begins with a verdict.
func tone(cell string) string {
	switch {
	case strings.HasPrefix(cell, report.ExpectedFailure):
		return "expected"
	case cell == report.UnexpectedPass:
		return string(result.Fail)
	}
	word, _, _ := strings.Cut(cell, " ")
	if verdict := result.Verdict(word); verdict == result.Pass || verdict == result.Fail || verdict == result.Unknown {
		return word
	}
	return ""
}
