package tui

import (
	"slices"

	"dlxbench/result"
)

// List takes a judged run that played beside the one on show.
func (s *Screen) List(variant, label string, run *result.Run) {
	s.store(func(b *board) {
		e := &entry{label: label, colour: b.colourOf(variant), totals: run, findings: run.Findings, checks: run.Checks, finished: true}
		b.runs = slices.Insert(b.runs, max(len(b.runs)-1, 0), e)
	})
}
