package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"dlxbench/result"
)

// InUnit writes a value of a result's path.
func InUnit(unit result.Unit, v float64) string {
	switch unit {
	case result.UnitSeconds:
		return Seconds(v)
	case result.UnitRate:
		return Rate(v)
	case result.UnitShare:
		return Share(v)
	case result.UnitBytes:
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
	condition, _ := result.ParseCheck(check.Check) // the path of a newer release gets a plain number
	unit, value := condition.Unit, *check.Value
	text := InUnit(unit, value)
	// A value that rounds to its threshold would seem to contradict the verdict.
	if value != condition.Threshold && text == InUnit(unit, condition.Threshold) {
		text = strconv.FormatFloat(value, 'f', -1, 64) + map[result.Unit]string{result.UnitSeconds: " s", result.UnitRate: "/s", result.UnitBytes: " B"}[unit]
	}
	if check.LowerBound {
		return "≥ " + text
	}
	return text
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

// checkCell begins with the verdict, by which the HTML report colours it.
func checkCell(check result.Check) string {
	if check.Value == nil {
		return string(check.Verdict)
	}
	return string(check.Verdict) + " (" + CheckValue(check) + ")"
}

// namedChecks words the scenario's checks that have this verdict, or is "" if none has.
func namedChecks(run *result.Run, verdict result.Verdict, verb string) string {
	checks := slices.DeleteFunc(slices.Clone(run.Checks), func(c result.Check) bool { return c.Verdict != verdict || c.Check == result.NothingLost })
	if len(checks) == 0 {
		return ""
	}
	var named []string
	for _, check := range checks[:min(len(checks), maxNamed)] {
		named = append(named, check.Check+" ("+CheckEvidence(check)+")")
	}
	if more := len(checks) - maxNamed; more > 0 {
		named = append(named, strconv.Itoa(more)+" more")
	}
	return verb + " " + strings.Join(named, " and ")
}
