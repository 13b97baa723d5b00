package page

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"dlxbench/report"
	"dlxbench/result"
)

// A diagram is a column of boxes. Each edge leaves its box on a row of its own and turns
// down a lane of its own, so that no label can cover another, whatever the topology.
const (
	boxWidth    = 176
	labelWidth  = 112
	letterWidth = 7
	lineHeight  = 16
	nameWidth   = 20 // letters
	rowHeight   = 24
	laneWidth   = 14
	boxGap      = 14
	maxBoxes    = 14
	maxTargets  = 6
)

type diagram struct {
	heading
	Note          string
	Width, Height int
	Boxes         []*box
	Edges         []edge
}

type box struct {
	Kind      string
	Lines     []boxLine
	Y, Height int
	traffic   int64
	exits     []exit
}

type boxLine struct {
	Text, Class string
	Y           int
}

// exit is a way out of a box. Without a queue to go to, it ends in a bar.
type exit struct {
	label, class string
	to           []string
	ending, loss string
}

type edge struct {
	Path, Label, Class string
	X, Y               int // of the label
}

func (v *view) topology() section {
	var diagrams []diagram
	for _, run := range v.charted {
		if d := v.diagram(run); len(d.Boxes) > 0 {
			diagrams = append(diagrams, d)
		}
	}
	return section{
		ID: "topology", Title: "Where the messages went", Parts: []part{{Diagrams: diagrams, Fates: fatesMet(v.charted)}},
		Intro: "Each arrow has the number of moves seen on it, so a message that is retried counts each time. What goes into a queue leaves it or is held there. " +
			"“Not seen” is what the counted moves leave unexplained: a lost message, one delivered twice after a crash, or a move of the broker's that nobody witnessed. " +
			"✕ marks the last known move of lost messages." + v.chartedNote(),
	}
}

func (v *view) diagram(run *result.Run) diagram {
	d := diagram{heading: v.heading(run), Note: sum(run)}
	var queues map[string]*box
	if d.Boxes, queues = boxesOf(run); len(queues) < len(run.Queues) {
		d.Note += fmt.Sprintf(" These are the busiest %d of %d queues.", len(queues), len(run.Queues))
	}
	labelsEnd := boxWidth + labelWidth
	for _, b := range d.Boxes {
		b.Y, b.Height = d.Height, max(rowHeight*(len(b.exits)+1), lineHeight*len(b.Lines)+12)
		d.Height += b.Height + boxGap
		for i := range b.exits {
			e := &b.exits[i]
			e.to = slices.DeleteFunc(slices.Clone(e.to), func(name string) bool { return queues[name] == nil })
			if e.to = e.to[:min(len(e.to), maxTargets)]; len(e.to) == 0 && e.ending != "" {
				e.label += " → " + e.ending
			}
			e.label += e.loss
			labelsEnd = max(labelsEnd, boxWidth+8+letterWidth*runewidth.StringWidth(e.label))
		}
	}
	var lanes lanes
	for _, b := range d.Boxes {
		for row, out := range b.exits {
			y := b.Y + rowHeight*(row+1) + rowHeight*2/3
			e := edge{Label: out.label, Class: out.class, X: boxWidth + 8, Y: y - 4}
			for _, name := range out.to {
				entry := queues[name].Y + rowHeight/2
				x := labelsEnd + laneWidth*(lanes.take(span{min(y, entry), max(y, entry)})+1)
				e.Path += fmt.Sprintf("M%d %dH%dV%dH%d", boxWidth, y, x, entry, boxWidth) + "m8 -4l-7 4l7 4"
			}
			if len(out.to) == 0 {
				e.Path = fmt.Sprintf("M%d %dh%d", boxWidth, y, labelsEnd-boxWidth+4) + "m0 -3v6"
			}
			d.Edges = append(d.Edges, e)
		}
	}
	d.Width = labelsEnd + laneWidth*(len(lanes)+1)
	return d
}

type span struct{ from, to int }

// lanes has the stretches that are in use of each lane.
type lanes [][]span

// take finds the first lane in which a stretch is free.
func (l *lanes) take(s span) int {
	lane := slices.IndexFunc(*l, func(used []span) bool {
		return !slices.ContainsFunc(used, func(u span) bool { return u.from <= s.to && s.from <= u.to })
	})
	if lane < 0 {
		lane, *l = len(*l), append(*l, nil)
	}
	(*l)[lane] = append((*l)[lane], s)
	return lane
}

func exitOf(flow result.Flow, lost int64) exit {
	e := exit{label: fmt.Sprintf("%s %s", flow.Move, report.Count(flow.Count)), class: "flow", to: flow.To, ending: ending(flow)}
	if flow.Returned > 0 {
		e.label += " · " + report.Count(flow.Returned) + " returned"
	}
	if lost > 0 {
		e.loss, e.class = " · ✕ "+report.Count(lost)+" lost", "loss"
	}
	return e
}

// ending says where a move leads that has no arrow to a box.
func ending(flow result.Flow) string {
	switch {
	case flow.Kept:
		return string(flow.DeadEnd) + ", so kept"
	case flow.Move == result.MoveAck:
		return "done"
	case flow.Move == result.MoveDrop, flow.DeadEnd == result.NoDeadLetter:
		return "discarded"
	case flow.DeadEnd != "":
		return string(flow.DeadEnd)
	default:
		return "other queues"
	}
}

// nameLines breaks a name after a separator where it can.
func nameLines(name string) (lines []string) {
	for runewidth.StringWidth(name) > nameWidth {
		line := runewidth.Truncate(name, nameWidth, "")
		if at := strings.LastIndexAny(line, ".-_/: "); at > 0 {
			line = line[:at+1]
		}
		lines, name = append(lines, line), name[len(line):]
	}
	return append(lines, name)
}

// newBox wraps its name, since names often differ only at the end.
func newBox(name, kind string, details ...string) *box {
	b := &box{Kind: kind}
	add := func(class string, texts []string) {
		for _, text := range texts {
			b.Lines = append(b.Lines, boxLine{text, class, lineHeight*(len(b.Lines)+1) + 2})
		}
	}
	add("name", nameLines(report.Plain(name)))
	add("detail", details)
	return b
}

// queueBox also returns the exits that no move accounts for.
func queueBox(run *result.Run, name string) (*box, []exit) {
	q, b := run.Queues[name], balanceOf(run, name)
	details := []string{q.Role + " queue", report.Count(b.in) + " in"}
	if b.unseenIn > 0 {
		details = append(details, "+ "+report.Count(b.unseenIn)+" not seen arriving")
	}
	switch {
	case q.Gone:
		details = append(details, "deleted")
	case q.Depth == nil:
		details = append(details, "depth not measured")
	default:
		details = append(details, "holds "+report.Count(*q.Depth))
	}
	var rest []exit
	if b.refused > 0 {
		rest = append(rest, exit{label: "refused " + report.Count(b.refused), class: "rest"})
	}
	if b.unseenOut > 0 {
		rest = append(rest, exit{label: "not seen leaving " + report.Count(b.unseenOut), class: "rest"})
	}
	return newBox(name, q.Role, details...), rest
}

// boxesOf lists the publishers and queues that saw the most, with losses first in line, in the scenario's order.
func boxesOf(run *result.Run) (boxes []*box, queues map[string]*box) {
	lost := map[int]int64{}
	for _, loss := range run.Losses {
		lost[loss.Flow] += loss.Count
	}
	publishers, queues, rest := map[string]*box{}, map[string]*box{}, map[string][]exit{}
	for _, flow := range run.Flows {
		if flow.Move == result.MovePublish && publishers[flow.From] == nil {
			publishers[flow.From] = newBox(flow.From, "publisher", "publisher")
			boxes = append(boxes, publishers[flow.From])
		}
	}
	for name := range run.QueuesInOrder() {
		queues[name], rest[name] = queueBox(run, name)
		boxes = append(boxes, queues[name])
	}
	for i, flow := range run.Flows {
		from := queues[flow.From]
		if flow.Move == result.MovePublish {
			from = publishers[flow.From]
		}
		if from == nil || flow.Count == 0 && lost[i] == 0 {
			continue
		}
		from.exits, from.traffic = append(from.exits, exitOf(flow, lost[i])), from.traffic+flow.Count+lost[i]<<20
		for _, name := range flow.To {
			if to := queues[name]; to != nil {
				to.traffic += flow.Count
			}
		}
	}
	for name, b := range queues {
		b.exits = append(b.exits, rest[name]...)
	}
	boxes = report.Highest(boxes, maxBoxes, func(b *box) int64 { return b.traffic })
	maps.DeleteFunc(queues, func(_ string, b *box) bool { return !slices.Contains(boxes, b) })
	return boxes, queues
}
