// Package tune plays the candidates of a tuning: which next, how many at once, when one is given up,
// and which must be played again alone. It leaves their order to package rank.
package tune

import (
	"context"
	"fmt"
	"math"
	"slices"

	"dlxbench/internal/figure"
	"dlxbench/internal/play"
	"dlxbench/internal/rank"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Tuning is one search for the best candidate.
type Tuning struct {
	Player     play.Player
	Candidates []play.Turn
	// Parallel is how many play at once; 0 for as many as the machine has room for.
	Parallel int
	Say      func(format string, args ...any)
}

// Play returns once the leader's run is one that played alone and to its end.
func (t *Tuning) Play(ctx context.Context) error {
	left := t.Candidates
	if t.Parallel != 1 && len(left) > 1 {
		var err error
		if left, err = t.sideBySide(ctx, left); err != nil {
			return err
		}
	}
	for _, turn := range left {
		if _, err := t.try(ctx, t.Player, turn); err != nil {
			return err
		}
	}
	for turn := t.inDoubt(); turn != nil; turn = t.inDoubt() {
		t.Say("confirming %s alone", turn.Label)
		if _, err := t.Player.Play(ctx, *turn, nil); err != nil {
			return err
		}
	}
	return nil
}

// try plays a candidate until it ends or cannot pass, and again in full if its census does not bear that out.
func (t *Tuning) try(ctx context.Context, p play.Player, turn play.Turn) (*result.Run, error) {
	w := newWatch(turn.Plan)
	run, err := p.Play(ctx, turn, w.hopeless)
	switch {
	case err != nil:
		return run, err
	case w.broken == nil || run.Complete:
	case w.borneOut(run):
		t.Say("%s: stopped after %.0f s, since %s", turn.Label, run.Elapsed, run.Stopped)
		return run, p.Record.Change(func(*result.Result) { run.Trial = w.broken.text })
	default:
		if run, err = p.Play(ctx, turn, nil); err != nil {
			return run, err
		}
	}
	t.Say("%s: %s", turn.Label, run.Verdict)
	return run, nil
}

// inDoubt is the next candidate to play alone and in full, or nil. That is the leader, or one that
// would lead but for a timing check which its neighbours may have made it miss.
func (t *Tuning) inDoubt() *play.Turn {
	r := t.Player.Record.Result
	hopeful := *r
	hopeful.Runs = slices.Clone(r.Runs)
	for i, run := range r.Runs {
		if run.SideBySide && run.Complete && missedNarrowly(run) {
			hopeful.Runs[i] = new(*run)
			hopeful.Runs[i].Verdict = result.Pass
		}
	}
	hopeful.Ranking = rank.Variants(&hopeful)
	if leader := hopeful.Leader(); leader != nil && (leader.SideBySide || leader.Trial != "") {
		return &t.Candidates[slices.Index(r.Tune.Candidates, leader.Candidate())]
	}
	return nil
}

// crowding is the seconds that neighbours can add to a timing while the machine still has room.
const crowding = 0.05

func missedNarrowly(run *result.Run) bool {
	if slices.ContainsFunc(run.Findings, func(f result.Finding) bool { return f.Verdict == result.Fail }) {
		return false
	}
	return run.Census.Finished && !slices.ContainsFunc(run.Checks, func(check result.Check) bool {
		c, _ := figure.ParseCondition(check.Check) // it was parsed with the scenario
		return check.Verdict != result.Pass &&
			(!c.Path.IsTiming() || check.Value == nil || math.Abs(*check.Value-c.Threshold) > max(crowding, c.Path.Noise(c.Threshold)))
	})
}

// WhyAlone says why the candidates cannot play side by side, or is "" if they can.
func WhyAlone(candidates []play.Turn, objective figure.Path) string {
	if objective.IsCost() {
		return "the objective is a cost"
	}
	for _, turn := range candidates {
		for _, f := range turn.Plan.Faults {
			if f.Do.OnBroker() || f.Do == scenarios.Exec {
				return fmt.Sprintf("%s would hit them all", f.Do)
			}
		}
		for _, check := range turn.Plan.Checks {
			if c, _ := figure.ParseCondition(check); c.Path.IsCost() {
				return check + " is a check on a cost"
			}
		}
	}
	return ""
}
