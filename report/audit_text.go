package report

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"dlxbench/result"
)

const (
	cardIndent     = "    "
	maxTrialName   = 24
	maxFramesShown = 8 // of one defect; the other reports have them all
)

// auditText is the card for a terminal, which is meant to fit one screen.
func auditText(r *result.Result) string {
	var out strings.Builder
	card := NewCard(r.Audit)
	for _, paragraph := range []string{card.Headline, card.Behaviour, scaleNote(r.TimeScale)} {
		if paragraph != "" {
			out.WriteString(wrapAt(tableWidth, paragraph, "", ""))
		}
	}
	out.WriteString("\n")
	var marks, names int
	for _, t := range card.Trials {
		marks, names = max(marks, len(t.Mark())), max(names, runewidth.StringWidth(Plain(t.Name)))
	}
	column := func(text string, width int) string {
		width = min(width, maxTrialName)
		return runewidth.FillRight(runewidth.Truncate(Plain(text), width, "…"), width) + gutter
	}
	for _, t := range card.Trials {
		head := column(t.Mark(), marks) + column(t.Name, names)
		out.WriteString(strings.TrimRight(wrapAt(tableWidth, t.Says, head, strings.Repeat(" ", runewidth.StringWidth(head))), " \n") + "\n")
		for _, d := range t.Defects {
			out.WriteString(wrapAt(tableWidth, d.Heading()+": "+d.Message, cardIndent, cardIndent+gutter))
			writeFrames(&out, d.Frames)
		}
	}
	out.WriteString("\n" + wrapAt(tableWidth, setting(r), "", ""))
	return out.String()
}

// writeFrames cuts a long story in the middle, since its end is the proof.
func writeFrames(out *strings.Builder, frames []string) {
	const indent, opening = cardIndent + gutter + gutter, 2
	hidden := len(frames) - maxFramesShown + 1
	for i, frame := range frames {
		switch number := fmt.Sprintf("%s%d. ", indent, i+1); {
		case hidden < 2 || i < opening || i >= opening+hidden:
			out.WriteString(wrapAt(tableWidth, frame, number, strings.Repeat(" ", len(number))))
		case i == opening:
			fmt.Fprintf(out, "%s… %d more\n", indent, hidden)
		}
	}
}
