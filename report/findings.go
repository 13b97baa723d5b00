package report

import (
	"cmp"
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

// Heading is the code behind its mark: "[fail] poison-loop".
func (f Finding) Heading() string {
	if f.Mark == "" {
		return f.Code
	}
	return "[" + f.Mark + "] " + f.Code
}

// Notice tells whether it is only what a working topology does: parking poison.
func (f Finding) Notice() bool {
	return f.Code == result.DeadLettersGrowing && f.Mark == "" && !f.parksGood()
}

func (f Finding) parksGood() bool {
	return f.Code == result.DeadLettersGrowing && f.Run.Good != nil && f.Run.Good.Parked > 0
}

// gravity is 0 for a finding that tells of messages that are gone, and rises as it matters less.
func (f Finding) gravity() int {
	switch {
	case slices.Contains([]string{result.MessagesLost, result.GoodDropped, result.PublishReturned}, f.Code):
		return 0
	case f.parksGood(), slices.Contains([]string{result.GoodStuck, result.GoodPending, result.OverflowRefused}, f.Code):
		return 1
	case f.Notice():
		return 3
	default:
		return 2
	}
}

// Findings lists those of all the runs by harm: first the ones that decide a verdict.
func Findings(runs ...*result.Run) (all []Finding) {
	for _, run := range slices.SortedStableFunc(slices.Values(runs), func(a, b *result.Run) int {
		return cmp.Or(byHarm(a, b), cmp.Compare(b.Messages.NotProcessed(), a.Messages.NotProcessed()))
	}) {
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
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(slices.Index(marks, a.Mark)-slices.Index(marks, b.Mark), a.gravity()-b.gravity())
	})
	return all
}

// Folded is the worst of the findings that are alike, with the rest of them.
type Folded struct {
	Finding
	Others []Finding
}

// Fold joins the findings that have the same code, queue, mark and gravity.
func Fold(runs ...*result.Run) (folded []Folded) {
	type topic struct {
		code, queue, mark string
		gravity           int
	}
	first := map[topic]int{}
	for _, f := range Findings(runs...) {
		about := topic{f.Code, f.Queue, f.Mark, f.gravity()}
		if at, seen := first[about]; seen {
			folded[at].Others = append(folded[at].Others, f)
		} else {
			first[about], folded = len(folded), append(folded, Folded{Finding: f})
		}
	}
	return folded
}

// where names the run of a folded finding, and counts the others.
func (labels Labels) where(f Folded) string {
	if len(f.Others) == 0 {
		return labels[f.Run]
	}
	return labels[f.Run] + ", and " + Count(int64(len(f.Others))) + " more like it"
}
