package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dlxbench/result"
)

// Card is an audit as every report words it. Its text is not yet escaped for any medium.
type Card struct {
	Headline  string // the verdict with its reason
	Behaviour string // what the service does; "" if nothing was learnt
	Trials    []CardTrial
}

// CardTrial is one line of a card, with the defects under it.
type CardTrial struct {
	Name, Says string
	Verdict    result.Verdict // "" if it was not tested
	Defects    []CardDefect
}

// CardDefect is a defect, which is only named if an earlier trial has shown its code.
type CardDefect struct {
	Code, Mark, Message string
	Frames              []string
}

const (
	notTested = "not tested"
	noteMark  = "note"
)

// Mark is PASS, FAIL, UNKNOWN or "not tested".
func (t CardTrial) Mark() string { return cmp.Or(strings.ToUpper(string(t.Verdict)), notTested) }

// Heading is the code behind its mark: "[note] unlimited-prefetch".
func (d CardDefect) Heading() string { return "[" + d.Mark + "] " + d.Code }

// NewCard words an audit.
func NewCard(a *result.Audit) Card {
	card := Card{Headline: auditHeadline(a)}
	if len(a.Behaviour) > 0 {
		card.Behaviour = "What it does: " + strings.Join(a.Behaviour, "; ") + "."
	}
	shownUnder := map[string]string{}
	for _, trial := range a.Trials {
		line := CardTrial{Name: trial.Name, Says: trial.Says, Verdict: trial.Verdict}
		earlier := maps.Clone(shownUnder) // one trial may prove a code in two ways
		for _, d := range trial.Defects {
			defect := cardDefect(d)
			if name, shown := earlier[d.Code]; shown {
				defect.Message, defect.Frames = "as under "+name+".", nil
				if line.has(defect) {
					continue
				}
			} else {
				shownUnder[d.Code] = trial.Name
			}
			line.Defects = append(line.Defects, defect)
		}
		card.Trials = append(card.Trials, line)
	}
	return card
}

func cardDefect(d result.Defect) CardDefect {
	return CardDefect{d.Code, cmp.Or(string(d.Verdict), noteMark), d.Message, d.Frames}
}

func (t CardTrial) has(d CardDefect) bool {
	return slices.ContainsFunc(t.Defects, func(other CardDefect) bool { return other.Heading() == d.Heading() })
}

// auditHeadline counts what was not tested too, which a pass could hide.
func auditHeadline(a *result.Audit) string {
	counts := map[result.Verdict]int{}
	for _, trial := range a.Trials {
		counts[trial.Verdict]++
	}
	var parts []string
	for _, kind := range []struct {
		verdict result.Verdict
		word    string
	}{{result.Fail, "failed"}, {result.Unknown, "unknown"}, {result.Pass, "passed"}, {"", notTested}} {
		if n := counts[kind.verdict]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind.word))
		}
	}
	tally := "no trial was played"
	if len(parts) > 0 {
		tally = "of " + english.Plural(len(a.Trials), "trial", "") + ", " + english.WordSeries(parts, "and")
	}
	return fmt.Sprintf("%s: audit of %s on queue %s: %s.", strings.ToUpper(string(a.Verdict())), a.Service, a.Queue, tally)
}
