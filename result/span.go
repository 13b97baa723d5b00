package result

import (
	"math"
	"time"
)

// century is about the longest Span; a time.Duration overflows at three.
const century = 100 * 365 * 24 * 3600

// Span writes a time to about three digits.
func Span(seconds float64) string {
	if seconds > century {
		return "over a century"
	}
	d, unit := Duration(seconds), time.Microsecond
	for d.Abs() >= 1000*unit && unit < time.Second {
		unit *= 10
	}
	return d.Round(unit).String()
}

// Duration turns a stored time into a time.Duration.
func Duration(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }
