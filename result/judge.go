package result

import (
	"cmp"
	"slices"
)

// Judge fills in a run's Checks, Verdict and Findings from its measurements, and
// leaves none of its lists nil. Judging again gives the same answer.
func Judge(run *Run) {
	run.Checks, run.Findings = Checks(run), Findings(run)
	run.Verdict = Pass
	if !run.Complete || !run.Census.Finished {
		run.Verdict = Unknown
	}
	for _, check := range run.Checks {
		run.Verdict = worse(run.Verdict, check.Verdict)
	}
	for _, finding := range run.Findings {
		run.Verdict = worse(run.Verdict, cmp.Or(finding.Verdict, Pass))
	}
	// A part of the load proves nothing about the whole, except for the faults that it met.
	if len(run.MissingShards) > 0 && run.Messages.Lost == 0 && !run.failsByFinding() {
		run.Verdict = Unknown
	}
	run.Flows, run.Series = orEmpty(run.Flows), orEmpty(run.Series)
	if run.Queues == nil {
		run.Queues = map[string]*Queue{}
	}
}

func (r *Run) failsByFinding() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Verdict == Fail })
}

// Outcome is what a run adds to the verdict of its result: a failure that was expected
// passes, and then a pass fails.
func (r *Run) Outcome() Verdict {
	switch {
	case r.Expect == Fail && r.Verdict == Fail:
		return Pass
	case r.Expect == Fail && r.Verdict == Pass:
		return Fail
	default:
		return r.Verdict
	}
}

// Lost is the number of lost messages, or nil where the census ended too soon to tell.
func (r *Run) Lost() *int64 {
	if !r.Census.Finished && r.Messages.Lost == 0 {
		return nil
	}
	return new(r.Messages.Lost)
}

// Verdict is the worst outcome of the runs, and no better than unknown if any is missing.
func (r *Result) Verdict() Verdict {
	if len(r.Runs) == 0 {
		return Unknown
	}
	verdict := Pass
	if len(r.NotPlayed) > 0 {
		verdict = Unknown
	}
	for _, capacity := range r.Capacity {
		verdict = worse(verdict, capacity.Outcome())
	}
	for _, run := range r.Runs {
		if len(r.Capacity) == 0 { // trials fail by design
			verdict = worse(verdict, run.Outcome())
		}
	}
	return verdict
}

func worse(a, b Verdict) Verdict {
	switch {
	case a == Fail || b == Fail:
		return Fail
	case a == Pass && b == Pass:
		return Pass
	default:
		return Unknown
	}
}
