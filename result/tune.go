package result

import "slices"

// Tune is the goal of a tuning. Its result has one run for each candidate: the last that was played of it.
type Tune struct {
	// Objective is a path in a run; "" for the default ranking.
	Objective string `json:"objective,omitempty"`
	Maximize  bool   `json:"maximize,omitempty"`
	// Candidates names them in the order in which they were asked for, which also breaks ties.
	Candidates []string `json:"candidates"`
}

// Arrange keeps the last run of each candidate, in the order of Candidates.
func (t *Tune) Arrange(runs []*Run) (arranged []*Run) {
	last := make(map[string]*Run, len(runs))
	for _, run := range runs {
		last[run.Candidate()] = run
	}
	for _, name := range t.Candidates {
		if last[name] != nil {
			arranged = append(arranged, last[name])
		}
	}
	return arranged
}

// Standing is a candidate's verdict in a tuning, where one that was stopped for a check has failed.
func (r *Run) Standing() Verdict {
	if r.Trial != "" && r.Trial != Held {
		return Fail
	}
	return r.Verdict
}

// Leader is the run of the first candidate of a tuning: the winner, or else the nearest. It is nil without any.
func (r *Result) Leader() *Run {
	for _, run := range r.Runs {
		if len(r.Ranking) > 0 && r.Ranking[0].places(run) {
			return run
		}
	}
	return nil
}

// tunedVerdict passes only with a winner that was played alone and measured, out of all the candidates.
func (r *Result) tunedVerdict() Verdict {
	switch leader := r.Leader(); {
	case leader == nil, len(r.NotPlayed) > 0:
		return Unknown
	case !slices.ContainsFunc(r.Runs, func(run *Run) bool { return run.Standing() != Fail }):
		return Fail
	case slices.ContainsFunc(r.Runs, func(run *Run) bool { return !run.Complete && run.Standing() != Fail }):
		return Unknown
	case leader.Standing() == Pass && !leader.SideBySide && (r.Tune.Objective == "" || r.Ranking[0].Value != nil):
		return Pass
	default:
		return Unknown
	}
}
