package notation

import (
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// Significant rounds v to a number of significant decimal digits.
func Significant(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // it reads what it wrote
	return rounded
}

// century is about the longest Span; a time.Duration overflows at three.
const century = 100 * 365 * 24 * 3600

// Span writes a time to about three digits.
func Span(seconds float64) string {
	if seconds > century {
		return "over a century"
	}
	d, unit := time.Duration(math.Round(seconds*1e9)), time.Microsecond
	for d.Abs() >= 1000*unit && unit < time.Second {
		unit *= 10
	}
	return d.Round(unit).String()
}

// RoundedRate keeps enough digits to show a shortfall of 1%.
func RoundedRate(rate float64) string {
	if rate >= 1000 {
		return humanize.Comma(int64(rate + 0.5))
	}
	return strconv.FormatFloat(rate, 'g', 4, 64)
}

// Counted writes "1 good message" or "1,200 good messages".
func Counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
