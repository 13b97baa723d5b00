package rank

import (
	"cmp"
	"math"
	"slices"

	"dlxbench/internal/figure"
	"dlxbench/internal/judge"
	"dlxbench/result"
)

// objective is the figure that a tuning is after.
type objective struct {
	path figure.Path
	sign float64 // -1 to maximize
}

// value is the worst that the path matches. It is nil if any was not measured, or may be worse than it reads.
func (o objective) value(run *result.Run) *float64 {
	var worst *float64
	for _, m := range o.path.Judged(run) {
		if m.Value == nil || m.LowerBound && o.sign > 0 || !run.Complete {
			return nil
		}
		if worst == nil || o.sign**m.Value > o.sign**worst {
			worst = m.Value
		}
	}
	return worst
}

func (o objective) criterion() *criterion {
	value := func(p pool) float64 {
		if v := o.value(p.worst); v != nil {
			return o.sign * *v
		}
		return unmeasured
	}
	return byFigure(value, func(leader, other pool) bool {
		return value(other)-value(leader) <= o.path.Noise(value(leader))+roundingOfFloats
	})
}

// candidates orders those of a tuning: the ones that met the checks by the objective and then as variants
// are, and the rest by how near they came. The broker's cost breaks no tie, since side by side it is not measured.
func candidates(r *result.Result) []result.Rank {
	by := []*criterion{byGood, byPoison, byLatency, byDeliveries}
	var goal objective
	var byGoal *criterion
	if path, err := figure.ParsePath(r.Tune.Objective); err == nil {
		if goal = (objective{path, 1}); r.Tune.Maximize {
			goal.sign = -1
		}
		byGoal = goal.criterion()
		by = slices.Insert(by, 0, byGoal)
	}
	var passed, rest []*contender
	for i, run := range r.Runs {
		c := &contender{variant: run.Variant, played: i, pool: poolOf([]*result.Run{run})}
		if run.Standing() == result.Pass {
			passed = append(passed, c)
		} else {
			rest = append(rest, c)
		}
	}
	var places [][]*contender
	if len(passed) > 0 {
		places = order(passed, by)
		slices.SortStableFunc(places[0], func(a, b *contender) int { return playedAloneFirst(a.worst, b.worst) })
	}
	slices.SortStableFunc(rest, func(a, b *contender) int { return nearer(a.worst, b.worst) })
	return ranks(slices.AppendSeq(places, slices.Chunk(rest, 1)), func(c *contender) result.Rank {
		run := c.worst
		rank := result.Rank{Variant: run.Variant, Set: run.Set}
		if byGoal != nil {
			rank.Value = goal.value(run)
		}
		switch {
		case run.Trial != "":
			rank.Why = "failed " + run.Trial
		case run.Verdict != result.Pass:
			rank.Why = judge.Reason(run, checkText)
		case byGoal != nil && rank.Value == nil:
			rank.Why = "has no measured " + goal.path.String()
		case byGoal != nil && c.lostOn == byGoal:
			rank.Why = "has a worse " + goal.path.String()
		default:
			rank.Why = c.standing(passed)
		}
		return rank
	})
}

// playedAloneFirst keeps a confirmed winner ahead of those that it ties with.
func playedAloneFirst(a, b *result.Run) int {
	return cmp.Compare(oneIf(a.SideBySide), oneIf(b.SideBySide))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// nearer orders runs that did not pass. Of those that were stopped, the one that held out longest came nearest.
func nearer(a, b *result.Run) int {
	byStanding := cmp.Or(cmp.Compare(a.Standing().Severity(), b.Standing().Severity()), cmp.Compare(oneIf(!a.Complete), oneIf(!b.Complete)))
	if byStanding == 0 && !a.Complete {
		return cmp.Compare(b.Elapsed, a.Elapsed)
	}
	failedA, excessA := misses(a)
	failedB, excessB := misses(b)
	return cmp.Or(byStanding, cmp.Compare(failedA, failedB), cmp.Compare(excessA, excessB))
}

// misses counts what failed, and sums how far the checks among it were off, each as a share of its threshold.
func misses(run *result.Run) (failed int, excess float64) {
	for _, f := range run.Findings {
		failed += int(oneIf(f.Verdict == result.Fail))
	}
	for _, check := range run.Checks {
		if c, err := figure.ParseCondition(check.Check); err == nil && check.Verdict != result.Pass {
			failed++
			excess += math.Abs(*cmp.Or(check.Value, &unmeasured)-c.Threshold) / cmp.Or(math.Abs(c.Threshold), 1)
		}
	}
	return failed, excess
}
