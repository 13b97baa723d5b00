package figure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

// Condition is a parsed check.
type Condition struct {
	Path      Path
	Operator  string
	Threshold float64 // in Unit
	// Unit is the path's, or UnitShare where a count of a ledger is taken as a share of its published.
	Unit Unit
}

// A name in the path may hold any of the operators, so the last one counts.
var conditionParts = regexp.MustCompile(`^(.*?[^<>=!\s])\s*(<=|>=|==|!=|<|>)([^<>=!\]]+)$`)

// ParseCondition reads PATH OPERATOR VALUE, such as latency.p99 < 250ms.
func ParseCondition(text string) (Condition, error) {
	parts := conditionParts.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Condition{}, errors.New("write a path, one of < <= > >= == != and a value, such as latency.p99 < 250ms")
	}
	path, err := ParsePath(parts[1])
	if err != nil {
		return Condition{}, err
	}
	value := strings.TrimSpace(parts[3])
	unit := path.unit
	if path.inLedger() && strings.HasSuffix(value, "%") {
		unit = UnitShare
	}
	threshold, err := path.parseValue(unit, value)
	if err != nil {
		return Condition{}, fmt.Errorf("for %s, %s %w", path, value, err)
	}
	return Condition{path, parts[2], threshold, unit}, nil
}

func (p Path) parseValue(unit Unit, text string) (float64, error) {
	switch unit {
	case UnitSeconds:
		d, err := notation.Duration(text)
		return d.Seconds(), err
	case UnitRate:
		return notation.Rate(text)
	case UnitShare:
		return notation.Share(text)
	case UnitCount:
		n, err := notation.Integer(text)
		return float64(n), err
	case UnitBytes:
		if _, err := notation.Duration(text); err == nil && strings.HasSuffix(text, "m") {
			return 0, errors.New("reads as minutes; write a size such as 100MB")
		}
		n, err := notation.Size(text)
		return float64(n), err
	}
	if p.flag {
		set, err := notation.Bool(text)
		if set {
			return 1, nil
		}
		return 0, err
	}
	if number, ok := notation.Number(text); ok {
		return number, nil
	}
	return 0, errors.New("is not a plain number; write one such as 1.5")
}

func (c Condition) holds(value float64) bool {
	switch c.Operator {
	case "<":
		return value < c.Threshold
	case "<=":
		return value <= c.Threshold
	case ">":
		return value > c.Threshold
	case ">=":
		return value >= c.Threshold
	case "==":
		return value == c.Threshold
	default:
		return value != c.Threshold
	}
}

// Evaluate decides one check on a run, by the worst of the values that its path matches.
func Evaluate(run *result.Run, text string) result.Check {
	worst := result.Check{Verdict: result.Unknown, Reason: "not measured: nothing matches"}
	c, err := ParseCondition(text)
	if err != nil {
		worst.Reason = err.Error()
	}
	for i, m := range c.Path.Judged(run) {
		check := result.Check{LowerBound: m.LowerBound}
		if per := c.per(m); m.Value != nil {
			check.Value = new(*m.Value / per)
		}
		check.Verdict, check.Reason = c.decide(run, m)
		if m.Path != c.Path.String() {
			check.At = m.Path
		}
		if i == 0 || cmp.Or(cmp.Compare(check.Verdict.Severity(), worst.Verdict.Severity()), cmp.Compare(c.badness(check.Value), c.badness(worst.Value))) > 0 {
			worst = check
		}
	}
	worst.Check = text
	return worst
}

// per is what a match is divided by to be in the condition's unit.
func (c Condition) per(m Reading) float64 {
	if c.Unit == c.Path.unit || m.Value == nil {
		return 1
	}
	return float64(max(m.owner.FieldByName("Published").Int(), 1))
}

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

func (c Condition) decide(run *result.Run, m Reading) (verdict result.Verdict, reason string) {
	uncounted := !run.Census.Finished && (c.Path.inLedger() || c.Path.is(census))
	switch {
	case c.Path.leaf == "Fault.recovery" && neverRecovered(run, m):
		return result.Fail, "never recovered"
	case m.Value == nil && uncounted:
		return result.Unknown, censusUnfinished
	case m.Value == nil:
		return result.Unknown, "not measured"
	case c.Path.IsTiming() && run.Harness.Saturated:
		return result.Unknown, "dlxbench was short of CPU"
	case uncounted && c.Path.leaf == "Ledger.unknown":
		return result.Unknown, censusUnfinished
	}
	per := c.per(m)
	down, up := doubt(run.Census, c.Path.leaf)
	low, high := (*m.Value+float64(down))/per, (*m.Value+float64(up))/per
	switch {
	case uncounted:
		high, reason = math.Inf(1), censusUnfinished
	case c.Path.LacksKernelTime(run):
		high, reason = math.Inf(1), "a lower bound, since the broker's metrics leave out its time in the kernel"
	case m.LowerBound && up == 0:
		high, reason = math.Inf(1), "a lower bound, since messages were still waiting or never sent"
	case down != up:
		reason = fmt.Sprintf("%d messages that are held or untraced could change it", up-down)
	case run.TimeScale > 1 && c.Unit == c.Path.unit && strings.HasPrefix(c.Operator, "<") && c.Path.growsWithTime(run):
		high, reason = max(high, high*run.TimeScale), fmt.Sprintf("in real time it may be %g times as high", run.TimeScale)
	}
	switch verdict = c.between(low, high); {
	case verdict == result.Unknown, verdict == result.Pass && math.IsInf(high, 1):
		return result.Unknown, reason
	default:
		return verdict, ""
	}
}

// neverRecovered is false for a run that was cut short, which cannot say "never".
func neverRecovered(run *result.Run, m Reading) bool {
	return run.Complete && m.Value == nil && m.owner.IsValid() && m.owner.Interface().(result.Fault).End != nil
}

// doubt is how far a figure of the ledger would move if the held and untraced messages were placed.
func doubt(c result.Census, field string) (low, high int64) {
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
func (c Condition) between(low, high float64) result.Verdict {
	holds := c.holds(low)
	switch {
	case holds != c.holds(high) || holds != c.holds(min(max(c.Threshold, low), high)):
		return result.Unknown
	case holds:
		return result.Pass
	default:
		return result.Fail
	}
}
