package page

import (
	"dlxbench/internal/notation"
	"dlxbench/report"
)

type ledgerBar struct {
	heading
	Published string
	Segments  []segment
}

type segment struct {
	Fate, Count string
	Percent     float64
}

func (v *view) ledger() section {
	var bars []ledgerBar
	for _, run := range v.Runs {
		bar := ledgerBar{heading: v.heading(run), Published: report.Count(run.Messages.Published)}
		for _, fate := range run.Messages.Fates() {
			if fate.Count > 0 && run.Messages.Published > 0 {
				bar.Segments = append(bar.Segments, segment{fate.Name, report.Count(fate.Count), notation.Significant(100*float64(fate.Count)/float64(run.Messages.Published), 4)})
			}
		}
		bars = append(bars, bar)
	}
	return section{
		ID: "ledger", Title: "Fate of every message", Parts: []part{{Bars: bars, Fates: fatesMet(v.Runs)}},
	}
}
