package tui

import (
	"slices"
	"strings"

	"dlxbench/report"
	"dlxbench/result"
)

// hasOwnChecks tells whether the scenario has more than the implied check.
func (e *entry) hasOwnChecks() bool {
	return slices.ContainsFunc(e.checks, func(c result.Check) bool { return !c.Implied })
}

// verdictInk colours a verdict as package report writes it.
func (v view) verdictInk(verdict string) ink {
	return map[string]ink{
		string(result.Pass): v.good, string(result.Fail): v.bad, string(result.Unknown): v.warn,
		report.ExpectedFailure: v.dim, report.UnexpectedPass: v.bad,
	}[verdict]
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
				items = append(items, v.verdictInk(report.CheckVerdict(v.current().totals, check)).on(state.mark+report.Plain(check.Check))+" ("+report.CheckValue(check)+")")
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
			verdict := report.CheckVerdict(e.totals, check)
			lines = append(lines, v.verdictInk(verdict).on(fit(verdict, max(8, len(verdict)+1)))+report.Plain(check.Check+"  "+evidence))
		}
		return lines
	}}
}
