package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"dlxbench/internal/compare"
	"dlxbench/internal/figure"
	"dlxbench/result"
)

// ComparisonAnswer gives the headline of a comparison, and what qualifies it.
func ComparisonAnswer(c *compare.Comparison) (headline string, notes []string) {
	outcomes, anyInterval := map[compare.Outcome]int{}, false
	for _, pair := range c.Pairs {
		for _, f := range pair.Figures {
			outcomes[f.Outcome]++
			anyInterval = anyInterval || f.Baseline.Low != nil || f.Other.Low != nil
		}
	}
	var counts []string
	for _, outcome := range []compare.Outcome{
		compare.Worse, compare.WorseInSome, compare.Better, compare.NoDifference,
		compare.TooFewRuns, compare.OnlyBounded, compare.Saturated, compare.Unmeasured,
	} {
		if n := outcomes[outcome]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	headline = map[result.Verdict]string{
		result.Pass: "PASS: every gate holds. ", result.Fail: "FAIL: a gate found a regression. ", result.Unknown: "UNKNOWN: a gate cannot be decided. ",
	}[c.Verdict] + "Figures: " + cmp.Or(strings.Join(counts, ", "), "none to compare") + "."
	if anyInterval {
		notes = append(notes, "Figures are medians, with their 95% intervals in brackets.")
	} else if len(counts) > 0 {
		notes = append(notes, fmt.Sprintf("Figures are medians; an interval takes %d runs.", compare.RunsForInterval))
	}
	if outcomes[compare.TooFewRuns] > 0 {
		notes = append(notes, fmt.Sprintf("Telling a change from noise takes %d runs a side (run --repeat %[1]d).", compare.RunsForSignificance))
	}
	for _, text := range c.Unmatched {
		notes = append(notes, "No match: "+text+".")
	}
	for _, text := range c.LeftOut {
		notes = append(notes, "Left out: "+text+".")
	}
	return headline, notes
}

// Decision writes a gate's answer as a sentence.
func Decision(d compare.Decision) string { return string(d.Verdict) + " " + Grounds(d) }

// Grounds is Decision without its verdict.
func Grounds(d compare.Decision) string {
	of := d.Of
	if d.Path != "" && !strings.HasPrefix(d.Gate, d.Path+"=") {
		of += ", " + d.Path
	}
	return fmt.Sprintf("%s (%s): %s.", d.Gate, of, d.Reason)
}

// PairTable builds a table with a row for each figure of a pair.
func PairTable(pair compare.Pair) Table {
	section := Section{Rows: []Row{{"runs", Texts(Count(int64(pair.Baseline.Runs)), Count(int64(pair.Other.Runs)), "", "")}}}
	for _, f := range pair.Figures {
		outcome := string(f.Outcome)
		if f.Outcome == compare.Worse || f.Outcome == compare.Better {
			outcome += fmt.Sprintf(" (p=%.3f)", *f.P)
		}
		section.Rows = append(section.Rows, Row{f.Path, []Cell{
			sideCell(f, f.Baseline), sideCell(f, f.Other), {Text: changeCell(f), Tone: ChangeTone(f)}, {Text: outcome, Tone: ChangeTone(f)},
		}})
	}
	return Table{Columns: []string{pair.Baseline.Name, pair.Other.Name, "change", "outcome"}, Sections: []Section{section}}
}

// ChangeTone is that of a figure's change and outcome.
func ChangeTone(f compare.Figure) Tone {
	switch {
	case f.Outcome == compare.Worse, f.Outcome == compare.WorseInSome:
		return Harm
	case f.Outcome == compare.Better:
		return Passed
	case f.Outcome != compare.NoDifference && f.MedianIsWorse():
		return Undecided
	default:
		return ""
	}
}

// sideCell has no tone, which is kept for changes.
func sideCell(f compare.Figure, e compare.Estimate) Cell {
	cell := Cell{Text: estimateCell(f, e)}
	for _, fate := range (result.Ledger{}).Fates() {
		if fate.Name == result.PathEnd(f.Path) {
			cell.Fates = []string{fate.Name}
		}
	}
	return cell
}

func estimateCell(f compare.Figure, e compare.Estimate) string {
	if e.Median == nil {
		return NotMeasured
	}
	text := atLeast(e.LowerBound, figureValue(f, *e.Median))
	switch {
	case e.Missing > 0:
		text += fmt.Sprintf(" in %d of %d", len(e.Values), len(e.Values)+e.Missing)
	case e.Low != nil && *e.Low != *e.High:
		text += " [" + figureValue(f, *e.Low) + ", " + figureValue(f, *e.High) + "]"
	}
	return text
}

func changeCell(f compare.Figure) string {
	switch {
	case f.Change != nil:
		return fmt.Sprintf("%+.1f%%", 100**f.Change)
	case f.Outcome == compare.Unmeasured || f.Other.Median == nil || f.Baseline.Median == nil || *f.Other.Median == 0:
		return NotMeasured
	default:
		return "from 0"
	}
}

// maxDifferences is how many differing settings a pair spells out.
const maxDifferences = 20

// PairNotes says what differed between the sides of a pair, and which runs cannot be trusted.
func PairNotes(pair compare.Pair) []string {
	var notes, clauses []string
	for _, d := range pair.Differences[:min(len(pair.Differences), maxDifferences)] {
		clauses = append(clauses, fmt.Sprintf("%s %s → %s", d.What, cmp.Or(d.Baseline, "unset"), cmp.Or(d.Other, "unset")))
	}
	if more := len(pair.Differences) - len(clauses); more > 0 {
		clauses = append(clauses, fmt.Sprintf("and %d more, which --json lists", more))
	}
	if len(clauses) > 0 {
		notes = append(notes, "Differs in: "+strings.Join(clauses, "; ")+".")
	}
	for _, side := range []compare.Side{pair.Baseline, pair.Other} {
		if side.Saturated > 0 {
			notes = append(notes, fmt.Sprintf("The harness was saturated in %d of %d runs of %s: their timings are left out, and their rates may be its limit.",
				side.Saturated, side.Runs, side.Name))
		}
	}
	if slices.ContainsFunc(pair.Figures, func(f compare.Figure) bool {
		return strings.HasSuffix(f.Path, "].recovery") && f.Outcome == compare.Unmeasured
	}) {
		notes = append(notes, "A run without a recovery time never recovered, or did not have that fault.")
	}
	return notes
}

// ComparisonText writes a comparison for a terminal.
func ComparisonText(w io.Writer, c *compare.Comparison) error {
	var out strings.Builder
	headline, notes := ComparisonAnswer(c)
	out.WriteString(Wrap(headline, "", ""))
	for _, decision := range c.Gates {
		out.WriteString(Wrap(Decision(decision), gutter, gutter+gutter))
	}
	for _, note := range notes {
		out.WriteString(Wrap(note, "", gutter))
	}
	for _, pair := range c.Pairs {
		out.WriteString("\n" + Wrap(pair.Title(), "", ""))
		for _, note := range PairNotes(pair) {
			out.WriteString(Wrap(note, gutter, gutter))
		}
		writePairTable(&out, PairTable(pair))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// ComparisonMarkdown writes a comparison for a pull request or a CI job's page.
func ComparisonMarkdown(w io.Writer, c *compare.Comparison) error {
	var out strings.Builder
	headline, notes := ComparisonAnswer(c)
	out.WriteString("# Comparison\n\n")
	writeParagraphs(&out, headline)
	for _, decision := range c.Gates {
		writeParagraphs(&out, Decision(decision))
	}
	writeParagraphs(&out, notes...)
	for _, pair := range c.Pairs {
		out.WriteString("## " + markdownText(pair.Title()) + "\n\n")
		writeParagraphs(&out, PairNotes(pair)...)
		writeMarkdownTable(&out, "figure", PairTable(pair))
	}
	_, err := io.WriteString(w, strings.TrimRight(out.String(), "\n")+"\n")
	return err
}

func figureValue(f compare.Figure, v float64) string {
	if f.Unit == figure.UnitRate {
		v = math.Round(v*1000) / 1000 // a flat line's slope is not quite 0
	}
	if f.Unit == figure.UnitBytes {
		return Number(v) + " B" // in full, so that a small change shows
	}
	return InUnit(f.Unit, v)
}
