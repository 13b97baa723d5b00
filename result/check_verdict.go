package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// NothingLost is the check that is implied unless another names messages.lost.
const NothingLost = "messages.lost == 0"

// Checks evaluates a run's checks and the implied one, without changing the run. It also
// takes a run under way.
func Checks(run *Run) []Check {
	var checks []Check
	namesLost := false
	for _, given := range run.Checks {
		check, path := evaluate(run, given.Check)
		checks, namesLost = append(checks, check), namesLost || path.leaf == "Messages.lost"
	}
	if !namesLost {
		check, _ := evaluate(run, NothingLost)
		checks = append(checks, check)
	}
	return checks
}

func evaluate(run *Run, text string) (Check, Path) {
	worst := Check{Verdict: Unknown, Reason: "not measured: nothing matches"}
	c, err := ParseCheck(text)
	if err != nil {
		worst.Reason = err.Error()
	}
	for i, m := range c.Path.matches(run) {
		check := Check{Value: m.Value, LowerBound: m.LowerBound}
		check.Verdict, check.Reason = c.decide(run, m)
		if m.Path != c.Path.String() {
			check.At = m.Path
		}
		if i == 0 || cmp.Or(cmp.Compare(severity[check.Verdict], severity[worst.Verdict]), cmp.Compare(c.badness(check.Value), c.badness(worst.Value))) > 0 {
			worst = check
		}
	}
	worst.Check = text
	return worst, c.Path
}

var severity = map[Verdict]int{Pass: 0, Unknown: 1, Fail: 2}

// badness rises as a value moves toward failing, and beyond.
func (c Condition) badness(value *float64) float64 {
	switch {
	case value == nil:
		return math.Inf(1)
	case c.Operator == "==":
		return math.Abs(*value - c.Threshold)
	case c.Operator == "!=":
		return -math.Abs(*value - c.Threshold)
	case strings.HasPrefix(c.Operator, "<"):
		return *value
	default:
		return -*value
	}
}

const censusUnfinished = "the census did not finish"

func (c Condition) decide(run *Run, m match) (verdict Verdict, reason string) {
	uncounted := !run.Census.Finished && (c.Path.steps[0].name == "messages" || slices.Contains(byCensus, c.Path.leaf))
	switch {
	case c.Path.leaf == "Fault.recovery" && neverRecovered(run, m):
		return Fail, "never recovered"
	case m.Value == nil && uncounted:
		return Unknown, censusUnfinished
	case m.Value == nil:
		return Unknown, "not measured"
	case c.Path.IsTiming() && run.Harness.Saturated:
		return Unknown, "dlxbench was short of CPU"
	case uncounted && c.Path.leaf == "Messages.unknown":
		return Unknown, censusUnfinished
	case uncounted || m.LowerBound:
		if c.between(*m.Value, math.Inf(1)) == Fail {
			return Fail, ""
		}
		if uncounted {
			return Unknown, censusUnfinished
		}
		return Unknown, "a lower bound, since healthy messages were still waiting"
	}
	low, high := run.Census.doubt(c.Path.leaf)
	if verdict = c.between(*m.Value+float64(low), *m.Value+float64(high)); verdict == Unknown {
		reason = fmt.Sprintf("%d messages that are held or untraced could change it", high-low)
	}
	return verdict, reason
}

// neverRecovered is false for a run that was cut short, which cannot say "never".
func neverRecovered(run *Run, m match) bool {
	return run.Complete && m.Value == nil && m.owner.IsValid() && m.owner.Interface().(Fault).End != nil
}

// doubt is how far a figure of the ledger would move if the held and untraced messages were placed.
func (c Census) doubt(field string) (low, high int64) {
	switch field {
	case "Messages.lost":
		return 0, c.Held + c.Untraced
	case "Messages.pending", "Messages.parked":
		return 0, c.Held
	case "Messages.dropped":
		return 0, c.Untraced
	case "Messages.unknown":
		return -c.Held - c.Untraced, 0
	}
	return 0, 0
}

// between is the verdict that all values from low to high agree on, or Unknown.
func (c Condition) between(low, high float64) Verdict {
	holds := c.holds(low)
	switch {
	case holds != c.holds(high) || holds != c.holds(min(max(c.Threshold, low), high)):
		return Unknown
	case holds:
		return Pass
	default:
		return Fail
	}
}
