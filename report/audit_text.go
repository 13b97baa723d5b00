package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-runewidth"

	"dlxbench/result"
)

const (
	cardIndent     = "    "
	maxTrialName   = 24
	maxFramesShown = 8 // of one defect; the other reports have them all
)

// cardDetail is how much of a card is written. Each leaves out more than the one before.
type cardDetail int

const (
	wholeCard    cardDetail = iota
	firstFrames             // only the first defect has its frames
	passesJoined            // the trials that passed share a line
	noFrames                // no defect has them
	defectsNamed            // defects and trials take one line each
)

// briefAudit keeps as much of the card as fits one screen.
func briefAudit(r *result.Result, width int) (lines []string) {
	for detail := wholeCard; detail <= defectsNamed; detail++ {
		if lines = auditLines(r, width, detail); detail == wholeCard && len(lines) <= summaryLines {
			return lines
		} else if len(lines) < summaryLines {
			break
		}
	}
	return append(lines[:min(len(lines), summaryLines-1)], "--details gives the whole card.")
}

func auditLines(r *result.Result, width int, detail cardDetail) []string {
	var out strings.Builder
	card, room := NewCard(r.Audit), math.MaxInt
	if detail >= defectsNamed {
		room = 1
	}
	write := func(limit int, text, first, indent string) {
		out.WriteString(strings.Join(wrapped(width, limit, text, first, indent), "\n") + "\n")
	}
	for _, paragraph := range []string{card.Headline, card.Behaviour, scaleNote(r)} {
		if paragraph != "" {
			write(max(room, entryRoom), paragraph, "", "")
		}
	}
	out.WriteString("\n")
	if detail >= passesJoined {
		card.Trials = withPassesJoined(card.Trials)
	}
	var marks, names int
	for _, t := range card.Trials {
		marks, names = max(marks, len(t.Mark())), max(names, runewidth.StringWidth(Plain(t.Name)))
	}
	column := func(text string, width int) string {
		width = min(width, maxTrialName)
		return runewidth.FillRight(runewidth.Truncate(Plain(text), width, "…"), width) + gutter
	}
	framed := detail < noFrames
	for _, t := range card.Trials {
		head := column(t.Mark(), marks) + column(t.Name, names)
		write(room, t.Says, head, strings.Repeat(" ", runewidth.StringWidth(head)))
		for _, d := range t.Defects {
			if write(room, d.Heading()+": "+d.Message, cardIndent, cardIndent+gutter); framed && len(d.Frames) > 0 {
				writeFrames(&out, width, d.Frames)
				framed = detail < firstFrames
			}
		}
	}
	out.WriteString("\n")
	write(room, setting(r), "", "")
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
}

// withPassesJoined puts the trials that passed without a note last, as one.
func withPassesJoined(trials []CardTrial) (rest []CardTrial) {
	var passed []string
	for _, t := range trials {
		if t.Verdict == result.Pass && len(t.Defects) == 0 {
			passed = append(passed, t.Name)
		} else {
			rest = append(rest, t)
		}
	}
	if len(passed) > 0 {
		rest = append(rest, CardTrial{Name: english.Plural(len(passed), "trial", ""), Verdict: result.Pass, Says: strings.Join(passed, ", ")})
	}
	return rest
}

// writeFrames cuts a long story in the middle, since its end is the proof.
func writeFrames(out *strings.Builder, width int, frames []string) {
	const indent, opening = cardIndent + gutter + gutter, 2
	hidden := len(frames) - maxFramesShown + 1
	for i, frame := range frames {
		switch number := fmt.Sprintf("%s%d. ", indent, i+1); {
		case hidden < 2 || i < opening || i >= opening+hidden:
			out.WriteString(wrapAt(width, frame, number, strings.Repeat(" ", len(number))))
		case i == opening:
			fmt.Fprintf(out, "%s… %d more\n", indent, hidden)
		}
	}
}
