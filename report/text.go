// Package report shows results to people. It formats and lays out what package result
// holds, and neither measures nor judges.
package report

import (
	"fmt"
	"io"
	"maps"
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
	textFindings  = 5  // of each code in a run
	overviewAbove = 8  // runs
	maxSideBySide = 12 // runs
	findingRuns   = 2  // that spell out each code, in a result with an overview
	gutter        = "  "
)

// Text writes the summary of a result: the answer, the variants side by side, the findings.
// Of an audit it writes the card.
func Text(w io.Writer, r *result.Result) error {
	if r.Audit != nil {
		_, err := io.WriteString(w, auditText(r))
		return err
	}
	var out strings.Builder
	answer := Summarise(r)
	for _, paragraph := range []string{answer.Choice, answer.Warning, answer.Verdict, answer.Scale, strings.Join(answer.Comparison, " "), setting(r)} {
		if paragraph != "" {
			out.WriteString(Wrap(paragraph, "", "") + "\n")
		}
	}
	if r.Tune != nil {
		for _, line := range answer.Paste {
			out.WriteString(gutter + Plain(line) + "\n")
		}
		out.WriteString("\n")
		writeTable(&out, Choice(r))
		for _, rejection := range Rejections(r) {
			out.WriteString(Wrap(rejection.Sentence(), "", gutter))
		}
		r = r.AtCapacity()
	}
	if r.Searched() {
		writeTable(&out, Choice(r))
		writeTable(&out, Trials(r))
		r = r.AtCapacity()
		out.WriteString("At capacity:\n\n")
	}
	if len(r.Runs) > overviewAbove {
		writeTable(&out, Overview(r))
	}
	if len(r.Runs) <= maxSideBySide {
		writeTable(&out, Variants(r, textQueues))
	}
	writeFindings(&out, r.Runs)
	_, err := io.WriteString(w, strings.TrimRight(out.String(), "\n")+"\n")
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

func writeFindings(out *strings.Builder, runs []*result.Run) {
	title, omitted := "Findings\n", 0
	labels := Label(runs)
	raisedBy := map[string][]string{}
	type topic struct {
		run  *result.Run
		code string
	}
	shown, spelt := map[topic]int{}, map[topic]bool{}
	for _, finding := range Findings(runs...) {
		at := topic{finding.Run, finding.Code}
		if shown[at] == 0 {
			if len(runs) > overviewAbove {
				raisedBy[at.code] = append(raisedBy[at.code], labels[at.run])
			}
			spelt[at] = len(raisedBy[at.code]) <= findingRuns
		}
		if shown[at]++; shown[at] > textFindings || !spelt[at] {
			omitted++
			continue
		}
		out.WriteString(title + Wrap(fmt.Sprintf("%s (%s): %s", finding.Heading(), labels[at.run], finding.Message), gutter, gutter+gutter))
		title = ""
	}
	for _, code := range slices.Sorted(maps.Keys(raisedBy)) {
		if names := raisedBy[code]; len(names) > findingRuns {
			out.WriteString(Wrap(code+" also in: "+list(names[findingRuns:])+".", gutter, gutter+gutter))
		}
	}
	if omitted > 0 {
		fmt.Fprintf(out, "%sresult.json has %d more with these codes.\n", gutter, omitted)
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
