package page

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"dlxbench/internal/compare"
	"dlxbench/report"
)

const comparisonKey = "Red got worse and green better. Amber is a worse median that cannot be told from noise with these runs. " +
	"In a drawing, a dot is a run, the upright stroke the median and the band its 95% interval. Each row has a scale of its own, which need not start at 0."

// WriteComparison renders a comparison: what got worse, and then a section for each pair.
func WriteComparison(w io.Writer, c *compare.Comparison) error {
	headline, notes := report.ComparisonAnswer(c)
	d := document{
		Title: "Comparison", Verdict: c.Verdict, Answer: report.Answer{Verdict: headline, Notes: notes},
		Lead: worseTable(c), Scope: comparisonKey,
	}
	if len(c.Scenarios) > 0 {
		d.Title += ": " + strings.Join(c.Scenarios, ", ")
	}
	var gates []fact
	for _, decision := range c.Gates {
		gates = append(gates, fact{string(decision.Verdict), report.Grounds(decision)})
	}
	d.Sections = []section{{ID: "gates", Title: "Gates", Parts: []part{{Facts: gates}}}}
	for i, pair := range c.Pairs {
		d.Sections = append(d.Sections, section{
			ID: fmt.Sprintf("pair-%d", i+1), Title: report.Plain(pair.Title()), Intro: strings.Join(report.PairNotes(pair), " "),
			Parts: []part{{Table: pairTable(pair)}},
		})
	}
	return d.write(w)
}

func pairTable(pair compare.Pair) *table {
	t := &table{Table: report.PairTable(pair), figures: map[string]compare.Figure{}}
	t.colours = map[string]*int{pair.Baseline.Name: new(0), pair.Other.Name: new(1)}
	for _, f := range pair.Figures {
		t.figures[f.Path] = f
	}
	return t
}

// worseTable gathers the rows of all pairs that got worse. It is nil if none did, or if the one pair's own table follows anyway.
func worseTable(c *compare.Comparison) *table {
	worse := report.Table{Columns: []string{"baseline", "other", "change", "outcome"}}
	for _, pair := range c.Pairs {
		t := pairTable(pair)
		rows := slices.DeleteFunc(t.Sections[0].Rows, func(row report.Row) bool { return report.ChangeTone(t.figures[row.Label]) != report.Harm })
		if len(rows) > 0 && len(c.Pairs) > 1 {
			worse.Sections = append(worse.Sections, report.Section{Title: pair.Title(), Rows: rows})
		}
	}
	return new(view).newTable("", worse)
}
