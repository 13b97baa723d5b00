package notation

import "strconv"

// Significant rounds v to a number of significant decimal digits.
func Significant(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // it reads what it wrote
	return rounded
}
