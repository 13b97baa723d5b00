package tui

import (
	"slices"
	"strings"

	"dlxbench/report"
	"dlxbench/result"
)

// disturbed tells whether a fault, or a broker that blocks publishers, touched a sample's interval.
func (e *entry) disturbed(s result.Sample) bool {
	return s.Blocked > 0 || slices.ContainsFunc(e.totals.Faults, func(f result.Fault) bool {
		return f.At < s.T && (f.End == nil || *f.End >= s.T-s.Span)
	})
}

// disturbances names what is broken now. A fault that is over at once stays for a second, to be read.
func (e *entry) disturbances() string {
	if e.finished {
		return ""
	}
	var names []string
	now := e.lastSecond().T
	for _, f := range e.totals.Faults {
		if name := report.Plain(report.FaultName(f)); (f.End == nil || now < f.At+1) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if n := len(e.recent); n > 0 && e.recent[n-1].Blocked > 0 {
		names = append(names, "publishers blocked")
	}
	return strings.Join(names, ", ")
}
