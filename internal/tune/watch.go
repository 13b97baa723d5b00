package tune

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"dlxbench/internal/capacity"
	"dlxbench/internal/figure"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// onlyRises matches the counts that a run under way has, and that nothing can lower again.
var onlyRises = regexp.MustCompile(`^(deliveries\.(count|attempts|failed)|messages\.duplicates|poison\.(deliveries|max_attempts)|publish\.(nacked|returned)|` +
	`queues\[.*\]\.max_depth|consumers\[.*\]\.(attempts|retries|max_attempts|over_capacity|timeouts)|services\[.*\]\.exits)$`)

// recoverySlack is the seconds by which a recovery must be overdue, since a neighbour can delay it a little.
const recoverySlack = 1

// watch follows a candidate's samples, to stop it once a check can no longer hold.
type watch struct {
	plan   *scenarios.Plan
	limits []limit
	broken *limit
}

// limit is a check that a figure stays low.
type limit struct {
	figure.Condition
	text string
}

func newWatch(plan *scenarios.Plan) *watch {
	w := &watch{plan: plan}
	for _, text := range plan.Checks {
		if c, err := figure.ParseCondition(text); err == nil && (strings.HasPrefix(c.Operator, "<") || c.Operator == "==") {
			w.limits = append(w.limits, limit{c, text})
		}
	}
	return w
}

// hopeless returns why the candidate can be stopped, or "".
func (w *watch) hopeless(p result.Progress) string {
	if p.Run == nil || w.broken != nil {
		return ""
	}
	for _, l := range w.limits {
		if floor := w.floor(l, p); floor > l.Threshold || floor > 0 && floor == l.Threshold && l.Operator == "<" {
			w.broken = &l
			return l.text + " could no longer hold"
		}
	}
	return ""
}

// borneOut tells whether the stopped run, with its census, fails the check for which it was stopped.
func (w *watch) borneOut(run *result.Run) bool {
	return w.broken.Path.IsRecovery() || slices.ContainsFunc(run.Checks, func(c result.Check) bool {
		return c.Check == w.broken.text && c.Verdict == result.Fail
	})
}

// floor is the least that a limit's figure can be at the end of the run; 0 where nothing is known.
func (w *watch) floor(l limit, p result.Progress) (least float64) {
	switch path := l.Path.String(); {
	case path == "good.parked":
		return float64(w.parked(p.Run)-p.Run.Poison.Deliveries) / w.whole(l)
	case path == "messages.parked":
		return float64(w.parked(p.Run)) / w.whole(l)
	case l.Path.IsRecovery():
		return overdue(l.Path, p) - recoverySlack
	case onlyRises.MatchString(path):
		for _, m := range l.Path.Values(p.Run) {
			if m.Value != nil {
				least = max(least, *m.Value/w.whole(l))
			}
		}
	}
	return least
}

// whole is the most that a count will be divided by, which is 1 unless the limit is a share.
func (w *watch) whole(l limit) float64 {
	if l.Unit == l.Path.Unit() {
		return 1
	}
	if len(w.plan.Replays) > 0 || slices.ContainsFunc(w.plan.Publishers, func(p scenarios.Publisher) bool { return p.Max }) {
		return math.Inf(1)
	}
	due := capacity.OwnRate(w.plan) * w.plan.Length().Seconds()
	return (due + 6*math.Sqrt(due) + 1) * float64(max(len(w.plan.Queues), 1)) // with Poisson's luck, and a copy in every queue
}

// parked counts the messages that consumers have put where they must stay.
func (w *watch) parked(run *result.Run) (count int64) {
	// A replay takes them out again, and after most faults a second copy can still be processed.
	if len(w.plan.Replays) > 0 || slices.ContainsFunc(w.plan.Faults, func(f scenarios.Fault) bool {
		return f.Do != scenarios.DependencyOutage && f.Do != scenarios.ConsumerSlow && f.Do != scenarios.ConsumerPause
	}) {
		return 0
	}
	keeps := func(q *result.Queue) bool {
		return q != nil && q.Role == result.RoleDead && q.TTL == nil && q.Expires == nil && q.MaxLength == nil && q.MaxBytes == nil
	}
	for _, f := range run.Flows {
		if (f.Move == result.MoveReject || f.Move == result.MoveRepublish) && len(f.To) == 1 && keeps(run.Queues[f.To[0]]) {
			count += f.Count - f.Returned - f.Nacked
		}
	}
	return count
}

// overdue is the longest that a fault on the path took, or has so far taken, to pass.
func overdue(path figure.Path, p result.Progress) (longest float64) {
	soFar := result.Run{Faults: slices.Clone(p.Run.Faults)}
	for i, f := range soFar.Faults {
		if f.End != nil && f.Recovery == nil {
			soFar.Faults[i].Recovery = new(p.Sample.T - *f.End)
		}
	}
	for _, m := range path.Values(&soFar) {
		if m.Value != nil {
			longest = max(longest, *m.Value)
		}
	}
	return longest
}
