package page

import (
	"slices"
	"strings"

	"dlxbench/report"
	"dlxbench/result"
)

// bad is the class of a cell that tells of harm.
const bad = "bad"

// harmful are the measures of which any count but 0 is bad news.
var harmful = []string{"lost", "good not processed", "not processed"}

// cellTone is the class of a cell, given what it measures.
func cellTone(measure, cell string) string {
	switch {
	case slices.Contains(harmful, measure) && strings.ContainsAny(cell, "123456789"),
		slices.Contains(fatesCountedIn(cell), "lost"),
		strings.Contains(measure, "recovery") && strings.HasPrefix(cell, "never"):
		return bad
	default:
		return tone(cell)
	}
}

// tone is the class of a cell that begins with a verdict.
func tone(cell string) string {
	switch {
	case strings.HasPrefix(cell, report.ExpectedFailure):
		return "expected"
	case cell == report.UnexpectedPass:
		return string(result.Fail)
	}
	word, _, _ := strings.Cut(cell, " ")
	if verdict := result.Verdict(word); verdict == result.Pass || verdict == result.Fail || verdict == result.Unknown {
		return word
	}
	return ""
}
