package tui

import (
	"slices"
	"strings"

	"dlxbench/report"
	"dlxbench/result"
)

// hasOwnChecks tells whether the scenario has more than the implied check.
func (e *entry) hasOwnChecks() bool {
	return slices.ContainsFunc(e.checks, func(c result.Check) bool { return c.Check != result.NothingLost })
}

func (v view) verdictInk(verdict result.Verdict) ink {
	return map[result.Verdict]ink{result.Pass: v.good, result.Fail: v.bad, result.Unknown: v.warn}[verdict]
}

// checksLine puts what fails first, since the line may be cut.
func (v view) checksLine() string {
	var items []string
	for _, state := range []struct {
		verdict result.Verdict
		mark    string
	}{{result.Fail, "✗ "}, {result.Pass, "✓ "}, {result.Unknown, "? "}} {
		for _, check := range v.current().checks {
			if check.Verdict == state.verdict {
				items = append(items, v.verdictInk(check.Verdict).on(state.mark+report.Plain(check.Check))+" ("+report.CheckValue(check)+")")
			}
		}
	}
	return strings.Join(items, "  ")
}

func (v view) checksPanel() panel {
	e, title := v.current(), "Checks so far"
	if e.finished {
		title = "Checks"
	}
	return panel{title, func(int, int) (lines []string) {
		for _, check := range e.checks {
			evidence := report.CheckEvidence(check)
			if !e.finished && check.Value == nil && check.Verdict == result.Unknown {
				evidence = "not measured yet"
			}
			lines = append(lines, v.verdictInk(check.Verdict).on(fit(string(check.Verdict), 8))+report.Plain(check.Check+"  "+evidence))
		}
		return lines
	}}
}
