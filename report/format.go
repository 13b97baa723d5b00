package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

// NotMeasured stands for a value that the run does not have.
const NotMeasured = "-"

// Count writes a whole number exactly: 12,345.
func Count(n int64) string { return humanize.Comma(n) }

// Number writes three significant digits, and every digit before the point: 0.125, 12.3, 12,345.
func Number(v float64) string {
	if math.Abs(v) >= 100 {
		return humanize.Commaf(math.Round(v))
	}
	if v == 0 {
		return "0" // also for -0
	}
	return strconv.FormatFloat(notation.Significant(v, 3), 'f', -1, 64)
}

// Rate writes a number per second: 990/s.
func Rate(v float64) string { return Number(v) + "/s" }

// Growth writes a slope with its sign, to a thousandth: +9.98/s.
func Growth(v float64) string {
	v = math.Round(v*1000) / 1000
	if v > 0 {
		return "+" + Rate(v)
	}
	return Rate(v)
}

// Seconds writes a time: 0.25 ms, 12.3 ms, 1.002 s. Seconds keep their milliseconds,
// since those are what sets an actual delay apart from its nominal.
func Seconds(v float64) string {
	if math.Abs(v) < 0.9995 {
		return Number(math.Round(v*1e6)/1e3) + " ms"
	}
	return humanize.Commaf(math.Round(v*1e3)/1e3) + " s"
}

// Share writes a part of 1 as a percentage, which reads 100% only for the whole.
func Share(v float64) string {
	if v > 0.999 && v < 1 {
		return ">99.9%"
	}
	return Number(100*v) + "%"
}

// Optional writes a value that may not have been measured.
func Optional[T any](v *T, format func(T) string) string {
	if v == nil {
		return NotMeasured
	}
	return format(*v)
}

// Plain makes users' text safe on one line of any report.
func Plain(text string) string { return notation.Printable(text) }

// Description is that of a result's scenario as one paragraph, however the file broke its lines.
func Description(r *result.Result) string { return strings.Join(strings.Fields(r.Description), " ") }

// atLeast marks a figure that is a lower bound.
func atLeast(bound bool, text string) string {
	if bound {
		return "≥ " + text
	}
	return text
}
