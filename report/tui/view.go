package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"dlxbench/report"
	"dlxbench/result"
)

// view draws a board; it changes nothing.
type view struct {
	*board
	theme
}

// The room that the layouts need, for everything between the header and the keys.
const (
	leastWidth, leastHeight = 60, 18
	wideWidth, wideHeight   = 140, 28
)

// pages are what Tab steps through. Each fills exactly the room that it is given.
var pages = []struct {
	name string
	draw func(v view, width, height int) []string
}{
	{"overview", view.overview},
	{"flow", func(v view, width, height int) []string { return v.ruled(v.flowPanel(), width, height) }},
	{"charts", view.chartGrid},
	{"findings", func(v view, width, height int) []string {
		table := min(len(v.runs)+2, height/2)
		lines := v.ruled(v.runsPanel(), width, table)
		if e := v.current(); e.hasOwnChecks() {
			lines = append(lines, v.ruled(v.checksPanel(), width, min(len(e.checks)+1, height-table-3))...)
		}
		if rows := min(len(v.serviceRows(width-1)), height-len(lines)-4); rows > 0 {
			lines = append(lines, v.ruled(v.servicesPanel(), width, rows+1)...)
		}
		return append(lines, v.ruled(v.findingsPanel(), width, height-len(lines))...)
	}},
}

func (v view) draw(width, height int) string {
	if width < 1 || height < 1 {
		width, height = 80, 24 // a terminal that does not know its size
	}
	lines := v.header(width)
	room := height - len(lines) - 1
	if width >= leastWidth && room >= leastHeight {
		lines = append(lines, pages[v.page].draw(v, width, room)...)
	} else {
		lines = append(lines, fit("Enlarge the window to 80x24 to see more.", width))
		lines = append(lines, slices.Repeat([]string{fit("", width)}, height)...)
	}
	return strings.Join(append(lines[:min(len(lines), height-1)], v.keys(width)), "\n")
}

func (v view) header(width int) []string {
	e := v.current()
	title, about := v.strong.on("dlxbench")+"  "+report.Plain(v.Scenario), ""
	if len(v.runs) > 0 {
		title += "  " + v.name(e)
		if about = fmt.Sprintf(" run %d", len(v.runs)); v.Runs > 0 {
			about += fmt.Sprintf(" of %d", v.Runs)
		}
	}
	if broken := e.disturbances(); broken != "" {
		title += "  " + v.bad.on("░ "+broken)
	}
	if version := e.totals.Broker.Version; version != "" {
		about += " · RabbitMQ " + report.Plain(version)
	}
	if use := brokerUse(e.lastSecond().Broker); ansi.StringWidth(title+about+use) < width {
		about += use
	}
	lines := []string{spread(title, v.dim.on(about), width), fit(v.progress(width), width)}
	if note := report.Summarise(&result.Result{TimeScale: v.TimeScale}).Scale; note != "" {
		if len(note) > width {
			note, _, _ = strings.Cut(note, ", and ")
		}
		lines = append(lines, v.warn.on(fit(note, width)))
	}
	if len(e.totals.Services) > 0 {
		lines = append(lines, fit(v.servicesLine(), width))
	}
	if e.hasOwnChecks() {
		lines = append(lines, fit(v.checksLine(), width))
	}
	return lines
}

// progress has a block that travels to and fro where the length of the phase is unknown.
func (v view) progress(width int) string {
	if v.phase == "" {
		return "starting"
	}
	const block = 6
	elapsed, bar := v.now.Sub(v.began), max(block+1, width-38)
	from, length, text := 0, block, clock(elapsed)+" so far"
	if v.limit > 0 {
		length, text = int(float64(bar)*min(1, float64(elapsed)/float64(v.limit))), clock(max(time.Second, v.limit-elapsed))+" left"
		if v.phase != result.Publishing {
			text = "≤ " + text
		}
	} else {
		from = int(elapsed.Seconds()) * block % (2 * (bar - block))
		from = min(from, 2*(bar-block)-from)
	}
	text = cmp.Or(strings.TrimSuffix(v.done, " queues"), text)
	track := func(n int) string { return v.dim.on(strings.Repeat("░", n)) }
	return fit(string(v.phase), 18) + track(from) + v.colour(v.current().colour).on(strings.Repeat("█", length)) + track(bar-from-length) + alignRight(text, 20)
}

func clock(d time.Duration) string { return d.Round(time.Second).String() }

func (v view) keys(width int) string {
	keys := v.strong.on("q") + v.dim.on(" stop with a result  ") + v.strong.on("tab") + v.dim.on(" "+pages[(v.page+1)%len(pages)].name)
	if v.notice == "" {
		return fit(keys, width)
	}
	notice := report.Plain(v.notice)
	return fit(keys+"  "+alignRight(v.warn.on(notice), width-ansi.StringWidth(keys)-2), width)
}

func (v view) overview(width, height int) []string {
	if width >= wideWidth && height >= wideHeight {
		return v.twoColumns(width, height)
	}
	// Rows go first to the least that each panel needs, then to flow, variants and findings in turn.
	const chartRows = 8
	spare := height - chartRows - 4 - 3 - 2
	grant := func(least, wanted int) int {
		more := min(spare, max(0, wanted-least))
		spare -= more
		return least + more
	}
	flow := grant(4, min(height/3, 1+v.flowRows(width-1)))
	table := grant(3, min(height/3, 2+len(v.runs)))
	findings := grant(2, height/7)
	return slices.Concat(v.ruled(v.flowPanel(), width, flow), v.chartGrid(width, chartRows+spare),
		v.ruled(v.runsPanel(), width, table), v.ruled(v.findingsPanel(), width, findings))
}

func (v view) flowRows(width int) int {
	nodes, keys := v.nodes()
	return len(v.rows(nodes, keys[:min(len(keys), wideHeight)], width))
}

// chartGrid has two rows; with three charts, the first takes a whole row.
func (v view) chartGrid(width, height int) []string {
	charts := v.charts()
	pair := func(charts []panel, height int) []string {
		if len(charts) == 1 {
			return v.ruled(charts[0], width, height)
		}
		return beside(v.ruled(charts[0], width*3/5, height), v.ruled(charts[1], width-width*3/5, height))
	}
	if len(charts) == 3 {
		return append(pair(charts[:1], height-height/2), pair(charts[1:], height/2)...)
	}
	return append(pair([]panel{charts[0], charts[2]}, height-height/2), pair([]panel{charts[1], charts[3]}, height/2)...)
}

// twoColumns stacks the charts, so that they share one time axis.
func (v view) twoColumns(width, height int) []string {
	left := max(76, width*2/5)
	table := min(max(v.Runs, 1)+3, height/3)
	flow := min(max(height/3, 2+len(v.flow(left-4, height/2))), height-table-4)
	text := slices.Concat(v.boxed(v.flowPanel(), left, flow), v.boxed(v.runsPanel(), left, table), v.boxed(v.findingsPanel(), left, height-flow-table))
	var plots []string
	charts := v.charts()
	for i, chart := range charts {
		plots = append(plots, v.boxed(chart, width-left, (height-len(plots))/(len(charts)-i))...)
	}
	return beside(text, plots)
}
