package report

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"dlxbench/internal/figure"
	"dlxbench/result"
)

// InUnit writes a value of a result's path.
func InUnit(unit figure.Unit, v float64) string {
	switch unit {
	case figure.UnitSeconds:
		return Seconds(v)
	case figure.UnitRate:
		return Rate(v)
	case figure.UnitShare:
		return Share(v)
	case figure.UnitBytes:
		return humanize.SIWithDigits(v, 2, "B")
	default:
		return Number(v)
	}
}

// CheckValue writes what a check measured, in its unit.
func CheckValue(check result.Check) string {
	if check.Value == nil {
		return NotMeasured
	}
	condition, _ := figure.ParseCondition(check.Check) // the path of a newer release gets a plain number
	unit, value := condition.Unit, *check.Value
	text := InUnit(unit, value)
	// A value that rounds to its threshold would seem to contradict the verdict.
	if value != condition.Threshold && text == InUnit(unit, condition.Threshold) {
		text = strconv.FormatFloat(value, 'f', -1, 64) + map[figure.Unit]string{figure.UnitSeconds: " s", figure.UnitRate: "/s", figure.UnitBytes: " B"}[unit]
	}
	return atLeast(check.LowerBound, text)
}

// CheckEvidence is a check's value, where it was found, and why it decides nothing.
func CheckEvidence(check result.Check) string {
	var parts []string
	if check.Value != nil {
		parts = append(parts, CheckValue(check))
	}
	if check.At != "" {
		parts = append(parts, "at "+check.At)
	}
	text := strings.Join(parts, " ")
	if text != "" && check.Reason != "" {
		return text + ": " + check.Reason
	}
	return cmp.Or(text, check.Reason, "not measured")
}

// CheckVerdict writes a check's verdict, which is no surprise if its run is meant to fail.
func CheckVerdict(run *result.Run, check result.Check) string {
	if check.Verdict == result.Fail && run.Expect == result.Fail {
		return ExpectedFailure
	}
	return string(check.Verdict)
}

func checkCell(run *result.Run, check result.Check) Cell {
	cell := verdictCell(CheckVerdict(run, check))
	if check.Value != nil {
		cell.Text += " (" + CheckValue(check) + ")"
	}
	return cell
}

// at writes the figure at a path of a run, as a check would read it.
func at(text string) func(*result.Run) string {
	path := figure.MustParsePath(text)
	return func(run *result.Run) string {
		reading := path.Values(run)[0]
		return atLeast(reading.LowerBound, Optional(reading.Value, func(v float64) string { return InUnit(path.Unit(), v) }))
	}
}
