// Package judge gives a run its checks, findings and verdict, as a pure function of what was measured.
// Each finding is a function in a finding_ file and a line in finders. It leaves single conditions
// to package figure, and the choice between variants to package rank.
package judge

import (
	"cmp"
	"slices"

	"dlxbench/internal/figure"
	"dlxbench/result"
)

// Run fills in a run's Checks, Verdict and Findings from its measurements, and
// leaves none of its lists nil. Judging again gives the same answer.
func Run(run *result.Run) {
	run.Checks, run.Findings = Checks(run), Findings(run)
	run.Verdict = result.Pass
	if !run.Complete || !run.Census.Finished {
		run.Verdict = result.Unknown
	}
	for _, check := range run.Checks {
		run.Verdict = result.Worst(run.Verdict, check.Verdict)
	}
	for _, finding := range run.Findings {
		run.Verdict = result.Worst(run.Verdict, cmp.Or(finding.Verdict, result.Pass))
	}
	// A part of the load proves nothing about the whole, except for the faults that it met.
	if len(run.MissingShards) > 0 && run.Messages.Lost == 0 && !slices.ContainsFunc(run.Findings, func(f result.Finding) bool { return f.Verdict == result.Fail }) {
		run.Verdict = result.Unknown
	}
	run.FillLists()
}

// NothingLost is the check that is implied unless the scenario has its own word on loss.
const NothingLost = "messages.lost == 0"

// Checks evaluates a run's checks and the implied ones, without changing the run. It also
// takes a run under way.
func Checks(run *result.Run) []result.Check {
	checks := []result.Check{}
	for _, given := range run.Checks {
		if !given.Implied {
			checks = append(checks, figure.Evaluate(run, given.Check))
		}
	}
	named := evidenceOf(run).checked
	implied := NothingLost
	switch {
	case named["messages.lost"], named["good.lost"] && named["poison.lost"], slices.Contains(run.Allow, result.MessagesLost):
		return checks
	case named["good.lost"]:
		implied = "poison.lost == 0"
	case named["poison.lost"]:
		implied = "good.lost == 0"
	}
	check := figure.Evaluate(run, implied)
	check.Implied = true
	return append(checks, check)
}
