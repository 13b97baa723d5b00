package report

import (
	"slices"

	"dlxbench/result"
)

// Finding is a finding with its run, and its part in the verdict.
type Finding struct {
	result.Finding
	Run  *result.Run
	Mark string // one of marks
}

const allowedMark = "allowed"

// marks are in the order of a report. A finding that only explains has none.
var marks = []string{string(result.Fail), string(result.Unknown), ExpectedFailure, allowedMark, ""}

// Findings lists those of all the runs, with the ones that decide a verdict first.
func Findings(runs ...*result.Run) (all []Finding) {
	for _, run := range runs {
		for _, f := range run.Findings {
			mark := ""
			switch {
			case f.Verdict == result.Fail && run.Expect == result.Fail:
				mark = ExpectedFailure
			case f.Verdict == result.Fail, f.Verdict == result.Unknown:
				mark = string(f.Verdict)
			case slices.Contains(run.Allow, f.Code):
				mark = allowedMark
			}
			all = append(all, Finding{f, run, mark})
		}
	}
	slices.SortStableFunc(all, func(a, b Finding) int { return slices.Index(marks, a.Mark) - slices.Index(marks, b.Mark) })
	return all
}

// Heading is the code behind its mark: "[fail] poison-loop".
func (f Finding) Heading() string {
	if f.Mark == "" {
		return f.Code
	}
	return "[" + f.Mark + "] " + f.Code
}
