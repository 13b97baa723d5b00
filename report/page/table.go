package page

import (
	"slices"
	"strings"

	"dlxbench/report"
	"dlxbench/result"
)

type table struct {
	Corner  string
	Columns []heading
	Groups  []rowGroup
}

// heading names a row or column; one that stands for a run has its colour.
type heading struct {
	Text   string
	Colour *int
}

type rowGroup struct {
	Title, Note string
	Rows        []row
}

type row struct {
	heading
	Cells []string
}

func (v *view) heading(run *result.Run) heading {
	return heading{v.labels[run], new(v.colours[run.Variant])}
}

// newTable takes one of report's tables, and colours the headings that name a run.
func (v *view) newTable(corner string, from report.Table) *table {
	byLabel := map[string]*result.Run{}
	for run, label := range v.labels {
		byLabel[label] = run
	}
	name := func(text string) heading {
		if run := byLabel[text]; run != nil {
			return v.heading(run)
		}
		return heading{Text: text}
	}
	t := &table{Corner: corner}
	for _, column := range from.Columns {
		t.Columns = append(t.Columns, name(column))
	}
	for _, s := range from.Sections {
		group := rowGroup{Title: s.Title, Note: s.Note}
		for _, r := range s.Rows {
			group.Rows = append(group.Rows, row{name(r.Label), r.Cells})
		}
		t.Groups = append(t.Groups, group)
	}
	if !slices.ContainsFunc(t.Groups, func(g rowGroup) bool { return len(g.Rows) > 0 }) {
		return nil
	}
	return t
}

func (v *view) choiceTable() *table { return v.newTable("variant", report.Choice(v.Result)) }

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
