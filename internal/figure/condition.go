package figure

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"dlxbench/internal/notation"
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
