// Package report shows results to people. It formats and lays out what package result
// holds, and neither measures nor judges.
package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"dlxbench/result"
)

const (
	proseWidth    = 80
	tableWidth    = 100
	maxCellWidth  = 44 // a label and one column always fit
	textQueues    = 6  // of each kind
	maxSideBySide = 12 // runs
	gutter        = "  "
)

// Details writes all that Summary has no room for, too: every run, finding and figure.
func Details(w io.Writer, r *result.Result) error {
	if r.Audit != nil {
		return writeLines(w, auditLines(r, tableWidth, wholeCard))
	}
	var out strings.Builder
	answer := Summarise(r)
	out.WriteString(strings.Join(answerLines(r, answer, proseWidth, math.MaxInt), "\n") + "\n")
	writeTable(&out, Choice(r))
	for _, note := range answer.Notes {
		out.WriteString(Wrap(note, "", gutter) + "\n")
	}
	if r.Searched() {
		writeTable(&out, Trials(r))
		out.WriteString("At capacity:\n\n")
	}
	if r.Tune != nil {
		out.WriteString("The first candidate:\n\n")
	}
	labels, r := LabelFocus(r), r.Focus()
	for runs := range slices.Chunk(grouped(r.Runs), maxSideBySide) {
		writeTable(&out, labels.variantsOf(r, runs, textQueues))
	}
	title := "Findings\n"
	for _, finding := range Findings(r.Runs...) {
		out.WriteString(title + Wrap(fmt.Sprintf("%s (%s): %s", finding.Heading(), labels[finding.Run], finding.Message), gutter, gutter+gutter))
		title = ""
	}
	return writeLines(w, []string{out.String()})
}

func writeLines(w io.Writer, lines []string) error {
	_, err := io.WriteString(w, strings.TrimRight(strings.Join(lines, "\n"), "\n")+"\n")
	return err
}

func setting(r *result.Result) string {
	text := r.Scenario
	if versions := r.BrokerVersions(); len(versions) > 0 {
		text += " on RabbitMQ " + strings.Join(versions, ", ")
	}
	if i := slices.IndexFunc(r.Runs, func(run *result.Run) bool { return run.Sweep != nil }); i >= 0 && len(r.Capacity) == 0 {
		text += ", sweeping " + r.Runs[i].Sweep.Path
	}
	if note := ShardNote(r); note != "" {
		text += ", " + note
	}
	return text
}

// ShardNote says that a result is a part of a run, or was joined from parts; else it is "".
func ShardNote(r *result.Result) string {
	switch {
	case r.Shard != nil:
		return fmt.Sprintf("shard %d/%d alone; dlxbench merge gives the whole run", r.Shard.Index, r.Shard.Count)
	case r.Shards > 0:
		return fmt.Sprintf("merged from %d shards, each on its own copy of the topology", r.Shards)
	default:
		return ""
	}
}

// Wrap makes text plain and breaks it into lines of 80 columns, the first starting
// with first and the others with indent.
func Wrap(text, first, indent string) string { return wrapAt(proseWidth, text, first, indent) }

func wrapAt(width int, text, first, indent string) string {
	var out strings.Builder
	line, gap := first, ""
	room := max(width-runewidth.StringWidth(indent), width/2)
	for word := range strings.FieldsSeq(Plain(text)) {
		for piece := range strings.SplitSeq(runewidth.Wrap(word, room), "\n") {
			if gap != "" && runewidth.StringWidth(line+gap+piece) > width {
				out.WriteString(line + "\n")
				line, gap = indent, ""
			}
			line, gap = line+gap+piece, " "
		}
	}
	return out.String() + line + "\n"
}

// wrapped is wrapAt as a list of at most limit lines, the last of which shows if it was cut.
func wrapped(width, limit int, text, first, indent string) []string {
	lines := strings.Split(strings.TrimRight(wrapAt(width, text, first, indent), " \n"), "\n")
	if len(lines) > limit {
		lines = append(lines[:limit-1], runewidth.Truncate(lines[limit-1], width-2, "")+" …")
	}
	return lines
}
