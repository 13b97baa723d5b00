package page

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mattn/go-runewidth"

	"dlxbench/report"
	"dlxbench/result"
)

// A diagram is a column of boxes. Each edge leaves its box on a row of its own and turns
// down a lane of its own, so that no label can cover another, whatever the topology.
const (
	boxWidth   = 176
	labelWidth = 140
	rowHeight  = 24
	laneWidth  = 14
	boxGap     = 14
	maxBoxes   = 14
	maxTargets = 6
)

type diagram struct {
	heading
	Note          string
	Width, Height int
	Boxes         []*box
	Edges         []edge
}

type box struct {
	Name, Short, Kind, Detail string
	Y, Height                 int
	traffic                   int64
	out                       []int // flows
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
		ID: "topology", Title: "Where the messages went", Parts: []part{{Diagrams: diagrams}},
		Intro: "Each arrow has the number of moves seen on it. ✕ marks the last known move of lost messages." + v.chartedNote(),
	}
}

func (v *view) diagram(run *result.Run) diagram {
	lost := map[int]int64{}
	for _, loss := range run.Losses {
		lost[loss.Flow] += loss.Count
	}
	d := diagram{heading: v.heading(run)}
	var queues map[string]*box
	if d.Boxes, queues = boxesOf(run, lost); len(queues) < len(run.Queues) {
		d.Note = fmt.Sprintf("The busiest %d of %d queues.", len(queues), len(run.Queues))
	}
	for _, b := range d.Boxes {
		b.Y, b.Height = d.Height, rowHeight*max(len(b.out)+1, 2)
		d.Height += b.Height + boxGap
	}
	type span struct{ from, to int }
	var lanes [][]span
	for _, b := range d.Boxes {
		for row, index := range b.out {
			flow, y := run.Flows[index], b.Y+rowHeight*(row+1)+rowHeight*2/3
			e := edge{Label: fmt.Sprintf("%s %s", flow.Move, report.Count(flow.Count)), Class: "flow", X: boxWidth + 8, Y: y - 4}
			if lost[index] > 0 {
				e.Label, e.Class = e.Label+" · ✕ "+report.Count(lost[index])+" lost", "loss"
			}
			targets := 0
			for _, name := range flow.To {
				if to := queues[name]; to != nil && targets < maxTargets {
					entry := to.Y + rowHeight/2
					s := span{min(y, entry), max(y, entry)}
					lane := slices.IndexFunc(lanes, func(used []span) bool {
						return !slices.ContainsFunc(used, func(u span) bool { return u.from <= s.to && s.from <= u.to })
					})
					if lane < 0 {
						lane, lanes = len(lanes), append(lanes, nil)
					}
					lanes[lane] = append(lanes[lane], s)
					x := boxWidth + labelWidth + laneWidth*(lane+1)
					e.Path += fmt.Sprintf("M%d %dH%dV%dH%d", boxWidth, y, x, entry, boxWidth) + "m8 -4l-7 4l7 4"
					targets++
				}
			}
			if targets == 0 {
				e.Label += " → " + ending(flow)
				e.Path = fmt.Sprintf("M%d %dh%d", boxWidth, y, labelWidth-laneWidth) + "m0 -3v6"
			}
			d.Width = max(d.Width, e.X+7*runewidth.StringWidth(e.Label))
			d.Edges = append(d.Edges, e)
		}
	}
	d.Width = max(d.Width, boxWidth+labelWidth+laneWidth*(len(lanes)+1))
	return d
}

// ending says where a move leads that has no arrow to a box.
func ending(flow result.Flow) string {
	switch {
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

// boxesOf lists the publishers and queues that saw the most, with losses first in line, in the scenario's order.
func boxesOf(run *result.Run, lost map[int]int64) (boxes []*box, queues map[string]*box) {
	publishers, queues := map[string]*box{}, map[string]*box{}
	newBox := func(name, kind, detail string) *box {
		boxes = append(boxes, &box{Name: name, Short: runewidth.Truncate(report.Plain(name), 20, "…"), Kind: kind, Detail: detail})
		return boxes[len(boxes)-1]
	}
	for _, flow := range run.Flows {
		if flow.Move == result.MovePublish && publishers[flow.From] == nil {
			publishers[flow.From] = newBox(flow.From, "publisher", "publisher")
		}
	}
	for name, q := range run.QueuesInOrder() {
		detail := q.Role + " · holds " + report.Optional(q.Depth, report.Count)
		if q.Gone {
			detail = q.Role + " · deleted"
		}
		queues[name] = newBox(name, q.Role, detail)
	}
	for i, flow := range run.Flows {
		from := queues[flow.From]
		if flow.Move == result.MovePublish {
			from = publishers[flow.From]
		}
		if from == nil || flow.Count == 0 && lost[i] == 0 {
			continue
		}
		from.out, from.traffic = append(from.out, i), from.traffic+flow.Count+lost[i]<<20
		for _, name := range flow.To {
			if to := queues[name]; to != nil {
				to.traffic += flow.Count
			}
		}
	}
	boxes = report.Highest(boxes, maxBoxes, func(b *box) int64 { return b.traffic })
	maps.DeleteFunc(queues, func(_ string, b *box) bool { return !slices.Contains(boxes, b) })
	return boxes, queues
}
