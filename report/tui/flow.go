package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"dlxbench/report"
	"dlxbench/result"
)

// node is a publisher group or a queue, with the edges that leave it.
type node struct {
	name, role, depth string
	edges             []edge
	weight            float64 // how much it deserves its rows
}

type edge struct {
	move, target string
	rate         float64
	ink          ink
}

const (
	rolePublisher = "pub"
	nameWidth     = 28
	leakWeight    = 1e12 // above any rate or depth
)

func (v view) flowPanel() panel {
	if v.phase != result.Publishing && v.phase != result.Draining && len(v.current().recent) > 0 {
		return panel{"Flow, in the last second before the census", v.flow}
	}
	return panel{"Flow", v.flow}
}

// flow draws an edge a line if there is room, else a queue a line, else only the busiest queues.
func (v view) flow(width, height int) []string {
	nodes, keys := v.nodes()
	if len(keys) == 0 && v.phase == result.Declaring { // a service may take many seconds to start
		return []string{v.dim.on("declaring queues, and waiting for every consumer or service to start")}
	}
	if len(keys) == 0 {
		return []string{v.dim.on("no traffic yet")}
	}
	if len(keys) <= height {
		if lines := v.tree(nodes, keys, width); len(lines) <= height {
			return lines
		}
	}
	for n := min(len(keys), height); ; n-- {
		lines := v.rows(nodes, report.Highest(keys, n, func(key string) float64 { return nodes[key].weight }), width)
		if n < len(keys) {
			lines = append(lines, v.dim.on(fmt.Sprintf("… and %d quieter", len(keys)-n)))
		}
		if len(lines) <= height || n <= 1 {
			return lines
		}
	}
}

// nodes also returns their keys, publishers first. A publisher may share its name with a queue.
func (v view) nodes() (map[string]*node, []string) {
	run, second := v.current().totals, v.current().lastSecond()
	nodes := map[string]*node{}
	var publishers, queues []string
	for name, q := range run.QueuesInOrder() {
		n := &node{name: name, role: q.Role, depth: "not polled"}
		if depth, polled := second.Depth[name]; polled {
			n.depth, n.weight = report.Count(depth)+" deep"+slope(q), float64(depth)
		}
		nodes["queue "+name], queues = n, append(queues, "queue "+name)
	}
	for i, flow := range run.Flows {
		key := "queue " + flow.From
		if flow.Move == result.MovePublish {
			if key = "publisher " + flow.From; nodes[key] == nil {
				nodes[key], publishers = &node{name: flow.From, role: rolePublisher}, append(publishers, key)
			}
		}
		n := nodes[key]
		if n == nil || flow.Count == 0 {
			continue
		}
		e, leaks := v.edge(run, flow)
		if i < len(second.Flows) {
			e.rate = perSecond(second.Flows[i], second)
		}
		if n.edges, n.weight = append(n.edges, e), n.weight+e.rate; leaks {
			n.weight += leakWeight
		}
	}
	return nodes, append(publishers, queues...)
}

func (v view) edge(run *result.Run, flow result.Flow) (e edge, leaks bool) {
	e = edge{move: string(flow.Move), target: "→ " + report.Plain(strings.Join(flow.To, ", "))}
	hasRole := func(name, role string) bool { return run.Queues[name] != nil && run.Queues[name].Role == role }
	switch {
	case flow.DeadEnd != "":
		e.target, e.ink, leaks = "✗ leak: "+string(flow.DeadEnd), v.bad, true
	// The broker's own moves into a dead end are never seen, so the edge before them is marked.
	case flow.Onward != nil && !slices.ContainsFunc(run.Consumers, func(c result.Consumer) bool { return c.Queue == flow.Onward.From }):
		e.target, e.ink, leaks = e.target+" ✗ leak on expiry: "+string(flow.Onward.DeadEnd), v.bad, true
	case flow.Move == result.MovePublish:
	case flow.Move == result.MoveRequeue || flow.Move == result.MoveCrash || slices.Contains(flow.To, flow.From):
		e.target, e.ink = "↺ loop", v.bad
	case flow.Move == result.MoveAck:
		e.target, e.ink = "✓", v.good
	case flow.Move == result.MoveDrop:
		e.target, e.ink = "✗ discarded", v.warn
	case len(flow.To) == 0:
		e.target = ""
	case hasRole(flow.From, result.RoleWait) && hasRole(flow.To[0], result.RoleWork):
		e.target, e.ink = strings.Replace(e.target, "→", "↩ back to", 1), v.colour(4)
	case hasRole(flow.To[0], result.RoleDead):
		e.target, e.ink = e.target+" (park)", v.warn
	}
	return e, leaks
}

func (v view) heading(n *node, width int) string {
	return strings.TrimRight(v.strong.on(fit(report.Plain(n.name), width))+" "+v.dim.on(fit(n.role, 4))+" "+n.depth, " ")
}

func widestName(nodes map[string]*node, keys []string) (width int) {
	for _, key := range keys {
		width = max(width, ansi.StringWidth(report.Plain(nodes[key].name)))
	}
	return min(width, nameWidth)
}

func (v view) rows(nodes map[string]*node, keys []string, width int) (lines []string) {
	names := widestName(nodes, keys)
	for _, key := range keys {
		items := []string{v.heading(nodes[key], names)}
		for _, e := range nodes[key].edges {
			items = append(items, e.ink.on(strings.TrimSpace(e.move+" "+report.Rate(e.rate)+" "+e.target)))
		}
		lines = append(lines, pack(items, "    ", width)...)
	}
	return lines
}

// tree gives each edge a bar in proportion to its rate.
func (v view) tree(nodes map[string]*node, keys []string, width int) (lines []string) {
	names, fastest, barWidth := widestName(nodes, keys), 1.0, width/6
	for _, n := range nodes {
		for _, e := range n.edges {
			fastest = max(fastest, e.rate)
		}
	}
	for _, key := range keys {
		lines = append(lines, v.heading(nodes[key], names))
		for i, e := range nodes[key].edges {
			branch := " ├─ "
			if i == len(nodes[key].edges)-1 {
				branch = " ╰─ "
			}
			filled := int(math.Ceil(e.rate / fastest * float64(barWidth)))
			lines = append(lines, v.dim.on(branch)+e.ink.on(fit(e.move, 14)+alignRight(report.Rate(e.rate), 9)+" "+strings.Repeat("━", filled))+
				v.dim.on(strings.Repeat("┄", barWidth-filled))+" "+e.ink.on(e.target))
		}
	}
	return lines
}
