// Package notation reads files and quantities as users write them, and helps to word them and
// what is wrong with one. Ranges are left to its callers. The error for a quantity completes a
// sentence that starts with the text that was read.
package notation

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// digits trims the space before a unit and the underscores between digits.
func digits(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "_", "") }

// Number reads a finite number without a unit.
func Number(text string) (float64, bool) {
	f, err := strconv.ParseFloat(digits(text), 64)
	return f, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// Integer reads a whole number.
func Integer(text string) (int64, error) {
	if n, err := strconv.ParseInt(digits(text), 10, 64); err == nil {
		return n, nil
	}
	if f, ok := Number(text); ok && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return int64(f), nil
	}
	return 0, errors.New("is not a whole number; write one such as 1000 or 1_000")
}

// Bool reads true or false, or one of YAML's words for them.
func Bool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errors.New("is neither true nor false; write one of those")
}

// splitNumber finds a space inside a number: closing it up would read "1 30s" as 130s.
var splitNumber = regexp.MustCompile(`[\d.][\s\v\x{85}\pZ]+[\d.]`)

// Duration reads a time. Only 0 may go without a unit.
func Duration(text string) (time.Duration, error) {
	if f, bare := Number(text); bare && f != 0 {
		return 0, fmt.Errorf("has no unit; write %ss or %sms", text, text)
	}
	d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(digits(text)), "")))
	if err != nil || splitNumber.MatchString(digits(text)) {
		return 0, errors.New("is not a duration; write a number with us, ms, s, m or h, such as 1.5s")
	}
	return d, nil
}

// DurationText writes a time without its zero parts: 200ms, 1s, 5m, 1m30s.
func DurationText(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

// Share reads 1% or 0.01 as a part of 1.
func Share(text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if percent {
		// Moving the point, unlike dividing, makes 0.7% exactly 0.007.
		number = digits(number) + "e-2"
	}
	f, ok := Number(number)
	switch {
	case !ok:
		return 0, errors.New("is not a share; write one such as 1% or 0.01")
	case !percent && f > 1 && f <= 100:
		return 0, fmt.Errorf("is above 1; write %s%%", number)
	case f < 0 || f > 1:
		return 0, errors.New("is out of range; write 0% to 100%")
	}
	return f, nil
}

// Rate reads 20/s or 20.
func Rate(text string) (float64, error) {
	number, unit, hasUnit := strings.Cut(strings.ToLower(text), "/")
	f, ok := Number(number)
	if !ok || hasUnit && strings.TrimSpace(unit) != "s" {
		return 0, errors.New("is not a rate; write messages a second, such as 1000 or 1000/s")
	}
	return f, nil
}

// Size reads a number of bytes.
func Size(text string) (int64, error) {
	if _, bare := Number(text); bare {
		return Integer(text)
	}
	// ParseBytes would round 4.1MB down a byte. Both skip commas, which would read 1,5KiB as 15KiB.
	n, err := humanize.ParseBigBytes(digits(text))
	if err != nil || !n.IsInt64() || strings.Contains(text, ",") {
		return 0, errors.New("is not a size; write bytes, such as 256, 1.5KiB or 1MB")
	}
	return n.Int64(), nil
}
