package page

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"dlxbench/internal/compare"
	"dlxbench/report"
)

// WriteComparison renders a comparison, with a section for each pair.
func WriteComparison(w io.Writer, c *compare.Comparison) error {
	headline, notes := report.ComparisonAnswer(c)
	d := document{Title: "Comparison", Verdict: c.Verdict, Answer: report.Answer{Verdict: headline, Notes: notes}}
	var gates []fact
	for _, decision := range c.Gates {
		gates = append(gates, fact{string(decision.Verdict), fmt.Sprintf("%s (%s, %s): %s", decision.Gate, decision.Of, cmp.Or(decision.Path, "all"), decision.Reason)})
	}
	d.Sections = []section{{ID: "gates", Title: "Gates", Parts: []part{{Facts: gates}}}}
	for i, pair := range c.Pairs {
		d.Sections = append(d.Sections, section{
			ID: fmt.Sprintf("pair-%d", i+1), Title: report.Plain(pair.Title()), Intro: strings.Join(report.PairNotes(pair), " "),
			Parts: []part{{Table: new(view).newTable("figure", report.PairTable(pair))}},
		})
	}
	return d.write(w)
}
