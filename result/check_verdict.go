package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// NothingLost is the check that is implied unless the scenario has its own word on loss.
const NothingLost = "messages.lost == 0"

// Checks evaluates a run's checks and the implied ones, without changing the run. It also
// takes a run under way.
func Checks(run *Run) []Check {
	checks := []Check{}
	for _, given := range run.Checks {
		if !given.Implied {
			checks = append(checks, evaluate(run, given.Check))
		}
	}
	named := run.checkedPaths()
	implied := NothingLost
	switch {
	case named["messages.lost"], named["good.lost"] && named["poison.lost"], slices.Contains(run.Allow, MessagesLost):
		return checks
	case named["good.lost"]:
		implied = "poison.lost == 0"
	case named["poison.lost"]:
		implied = "good.lost == 0"
	}
	check := evaluate(run, implied)
	check.Implied = true
	return append(checks, check)
}

// checkedPaths are those that the scenario's own checks name.
func (r *Run) checkedPaths() map[string]bool {
	named := map[string]bool{}
	for _, check := range r.Checks {
		if c, err := ParseCheck(check.Check); err == nil && !check.Implied {
			named[c.Path.String()] = true
		}
	}
	return named
}

func evaluate(run *Run, text string) Check {
	worst := Check{Verdict: Unknown, Reason: "not measured: nothing matches"}
	c, err := ParseCheck(text)
	if err != nil {
		worst.Reason = err.Error()
	}
	for i, m := range c.Path.judged(run) {
		check := Check{LowerBound: m.LowerBound}
		if per := c.per(m); m.Value != nil {
			check.Value = new(*m.Value / per)
		}
		check.Verdict, check.Reason = c.decide(run, m)
		if m.Path != c.Path.String() {
			check.At = m.Path
		}
		if i == 0 || cmp.Or(cmp.Compare(severity[check.Verdict], severity[worst.Verdict]), cmp.Compare(c.badness(check.Value), c.badness(worst.Value))) > 0 {
			worst = check
		}
	}
	worst.Check = text
	return worst
}

// per is what a match is divided by to be in the condition's unit.
func (c Condition) per(m match) float64 {
	if c.Unit == c.Path.unit || m.Value == nil {
		return 1
	}
	return float64(max(m.owner.FieldByName("Published").Int(), 1))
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
	uncounted := !run.Census.Finished && (c.Path.inLedger() || slices.Contains(byCensus, c.Path.leaf))
	switch {
	case c.Path.leaf == "Fault.recovery" && neverRecovered(run, m):
		return Fail, "never recovered"
	case m.Value == nil && uncounted:
		return Unknown, censusUnfinished
	case m.Value == nil:
		return Unknown, "not measured"
	case c.Path.IsTiming() && run.Harness.Saturated:
		return Unknown, "dlxbench was short of CPU"
	case uncounted && c.Path.leaf == "Ledger.unknown":
		return Unknown, censusUnfinished
	}
	per := c.per(m)
	down, up := run.Census.doubt(c.Path.leaf)
	low, high := (*m.Value+float64(down))/per, (*m.Value+float64(up))/per
	switch {
	case uncounted:
		high, reason = math.Inf(1), censusUnfinished
	case m.LowerBound && up == 0:
		high, reason = math.Inf(1), "a lower bound, since messages were still waiting or never sent"
	case down != up:
		reason = fmt.Sprintf("%d messages that are held or untraced could change it", up-down)
	case run.TimeScale > 1 && c.Unit == c.Path.unit && strings.HasPrefix(c.Operator, "<") && c.Path.growsWithTime(run):
		high, reason = max(high, high*run.TimeScale), fmt.Sprintf("in real time it may be %g times as high", run.TimeScale)
	}
	switch verdict = c.between(low, high); {
	case verdict == Unknown, verdict == Pass && math.IsInf(high, 1):
		return Unknown, reason
	default:
		return verdict, ""
	}
}

// neverRecovered is false for a run that was cut short, which cannot say "never".
func neverRecovered(run *Run, m match) bool {
	return run.Complete && m.Value == nil && m.owner.IsValid() && m.owner.Interface().(Fault).End != nil
}

// doubt is how far a figure of the ledger would move if the held and untraced messages were placed.
func (c Census) doubt(field string) (low, high int64) {
	switch field {
	case "Ledger.lost":
		return 0, c.Held + c.Untraced
	case "Ledger.pending", "Ledger.parked":
		return 0, c.Held
	case "Ledger.dropped":
		return 0, c.Untraced
	case "Ledger.unknown":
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
