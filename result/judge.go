package result

// Judge fills in a run's Checks, Verdict and Findings from its measurements, and
// leaves none of its lists nil. Judging again gives the same answer.
func Judge(run *Run) {
	run.Checks, run.Findings = Checks(run), Findings(run)
	run.Verdict = Pass
	if !run.Complete || run.Has(PolicyInterference) {
		run.Verdict = Unknown
	}
	for _, check := range run.Checks {
		run.Verdict = worse(run.Verdict, check.Verdict)
	}
	// A part of the load proves nothing about the whole, except that it lost messages.
	if len(run.MissingShards) > 0 && run.Messages.Lost == 0 {
		run.Verdict = Unknown
	}
	run.Flows, run.Series = orEmpty(run.Flows), orEmpty(run.Series)
	if run.Queues == nil {
		run.Queues = map[string]*Queue{}
	}
}

// Lost is the number of lost messages, or nil where the census ended too soon to tell.
func (r *Run) Lost() *int64 {
	if !r.Census.Finished && r.Messages.Lost == 0 {
		return nil
	}
	return new(r.Messages.Lost)
}

// Verdict is the worst verdict of the runs, and no better than unknown if any is missing.
func (r *Result) Verdict() Verdict {
	if len(r.Runs) == 0 {
		return Unknown
	}
	verdict := Pass
	if len(r.NotPlayed) > 0 {
		verdict = Unknown
	}
	for _, capacity := range r.Capacity {
		verdict = worse(verdict, capacity.Verdict)
	}
	for _, run := range r.Runs {
		if len(r.Capacity) == 0 { // trials fail by design
			verdict = worse(verdict, run.Verdict)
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
