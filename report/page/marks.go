package page

import (
	"math"
	"slices"
	"strings"

	"dlxbench/internal/notation"
	"dlxbench/report"
	"dlxbench/result"
)

// mark is a label on a row of its own above a chart, so that no other can crowd it out.
type mark struct {
	Label  string    `json:"label"`
	Colour int       `json:"colour"`
	Spans  []stretch `json:"spans,omitempty"`
	Shaded bool      `json:"shaded,omitempty"` // its spans are also bands behind all the lines
}

// stretch is a part of the x axis, or a point on it if its ends are equal.
type stretch [2]float64

// ownMark is a mark of one run or variant.
type ownMark struct {
	what, owner string
	colour      int
	spans       []stretch
}

// sameMoment is the step of a chart over time: nearer moments cannot be told apart on it.
const sameMoment = 0.25

func (m ownMark) like(other ownMark) bool {
	return m.what == other.what && slices.EqualFunc(m.spans, other.spans, func(a, b stretch) bool {
		return math.Abs(a[0]-b[0]) < sameMoment && math.Abs(a[1]-b[1]) < sameMoment
	})
}

// joinMarks makes one mark of those that are alike. It names their owners, unless they are as many as all.
func joinMarks(own []ownMark, all int) (marks []mark) {
	var groups [][]ownMark
	for _, m := range own {
		if i := slices.IndexFunc(groups, func(group []ownMark) bool { return group[0].like(m) }); i >= 0 {
			groups[i] = append(groups[i], m)
		} else {
			groups = append(groups, []ownMark{m})
		}
	}
	for _, group := range groups {
		joined := mark{Label: group[0].what, Colour: group[0].colour, Spans: group[0].spans, Shaded: len(group) == all}
		var owners []string
		for _, m := range group {
			if owners = append(owners, m.owner); joined.Shaded || m.colour != joined.Colour {
				joined.Colour = neutral
			}
		}
		if !joined.Shaded {
			joined.Label = strings.Join(owners, ", ") + ": " + joined.Label
		}
		joined.Label = report.Plain(joined.Label)
		marks = append(marks, joined)
	}
	return marks
}

// runMarks marks the faults of some runs and the end of their publishing. A fault that recurs is one mark.
func (v *view) runMarks(runs []*result.Run) []mark {
	var faults, ends []ownMark
	for _, run := range runs {
		of := func(what string, spans ...stretch) ownMark {
			return ownMark{what, v.labels[run], v.colours[run.Candidate()], spans}
		}
		first := len(faults)
		for _, f := range run.Faults {
			name, lasted := report.FaultName(f), stretch{notation.Significant(f.At, 6), notation.Significant(report.FaultEnd(run, f), 6)}
			if i := slices.IndexFunc(faults[first:], func(m ownMark) bool { return m.what == name }); i >= 0 {
				faults[first+i].spans = append(faults[first+i].spans, lasted)
			} else {
				faults = append(faults, of(name, lasted))
			}
		}
		ends = append(ends, of("publishing ends", stretch{run.Window, run.Window}))
	}
	return joinMarks(append(faults, ends...), len(runs))
}
