package tui

import (
	"fmt"
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"dlxbench/report"
	"dlxbench/result"
)

// chart plots curves against the time of a run.
type chart struct {
	samples []result.Sample
	curves  []curve // where they cross, the first is on top
	format  func(float64) string
	empty   string                   // said in place of a plot without points
	marked  func(result.Sample) bool // whether to shade a sample's interval; may be nil
}

type curve struct {
	legend string
	ink    ink
	value  func(result.Sample) (float64, bool)
}

// symbols tell curves apart where colour cannot.
var symbols = []rune("•×*#=")

// brailleDots has the bit of each dot of a cell, by column and row.
var brailleDots = [2][4]rune{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}

const (
	axisWidth        = 10
	heightWithXAxis  = 6
	blankBrailleCell = 0x2800
)

type cell struct {
	dots   rune
	curve  int
	marked bool
}

func (c chart) draw(t theme, width, height int) []string {
	low, high, found := c.bounds()
	if !found {
		return []string{t.dim.on(c.empty)}
	}
	lines := c.legend(t, width, max(1, height/3))
	rows, columns := height-len(lines), width-axisWidth
	if height >= heightWithXAxis {
		rows--
	}
	if rows < 1 || columns < 1 {
		return lines
	}
	for y, row := range c.plot(low, high, columns, rows) {
		label, axis := "", "│"
		if y == 0 || y == rows-1 || rows >= 7 && rows%2 == 1 && y == rows/2 {
			label, axis = c.format(high-(high-low)*float64(y)/float64(max(1, rows-1))), "┤"
		}
		lines = append(lines, t.dim.on(alignRight(label, axisWidth-1)+axis)+c.paint(t, row))
	}
	if height >= heightWithXAxis {
		end := clock(result.Duration(c.end()))
		lines = append(lines, t.dim.on(alignRight("└", axisWidth)+"0s"+strings.Repeat("─", max(0, columns-2-ansi.StringWidth(end)))+end))
	}
	return lines
}

// legend shortens queues' names if it must, and then counts the curves that it has no room for.
func (c chart) legend(t theme, width, height int) []string {
	lines := pack(c.legendItems(t, ""), "", width)
	if len(lines) <= height && ansi.StringWidth(lines[0]) <= width {
		return lines
	}
	items := c.legendItems(t, c.sharedStem())
	for n := len(items); n == len(items) || len(lines) > height && n > 0; n-- {
		shown := items[:n:n]
		if n < len(items) {
			shown = append(shown, t.dim.on(fmt.Sprintf("+%d more", len(items)-n)))
		}
		lines = pack(shown, "", width)
	}
	return lines[:min(len(lines), height)]
}

// sharedStem is "orders." if the first curve is orders.dlq.
func (c chart) sharedStem() string {
	name, _, _ := strings.Cut(c.curves[0].legend, " ")
	return name[:strings.Index(name, ".")+1]
}

func (c chart) legendItems(t theme, stem string) (items []string) {
	for i, curve := range c.curves {
		key := "━"
		if t.colourless {
			key = string(symbols[i%len(symbols)])
		}
		legend := curve.legend
		if rest, shares := strings.CutPrefix(legend, stem); shares && stem != "" {
			legend = "…" + rest
		}
		items = append(items, curve.ink.on(key+report.Plain(legend)))
	}
	return items
}

func (c chart) end() float64 { return max(1, c.samples[len(c.samples)-1].T) }

// bounds are round numbers that take in zero and every point.
func (c chart) bounds() (low, high float64, found bool) {
	for _, curve := range c.curves {
		for _, sample := range c.samples {
			if v, ok := curve.value(sample); ok {
				low, high, found = min(low, v), max(high, v), true
			}
		}
	}
	if low == high {
		return 0, 1, found
	}
	return -roundUp(-low), roundUp(high), found
}

func roundUp(v float64) float64 {
	if v == 0 {
		return 0
	}
	unit := math.Pow(10, math.Floor(math.Log10(v)))
	if v < 2*unit && v != unit {
		unit /= 5
	}
	return math.Ceil(v/unit) * unit
}

// plot draws each sample across its interval, and joins it to the one before. Samples
// that share a column all leave their dots, so a peak is never lost.
func (c chart) plot(low, high float64, columns, rows int) [][]cell {
	grid := make([][]cell, rows)
	for y := range grid {
		grid[y] = make([]cell, columns)
	}
	column := func(t float64) int { return min(2*columns-1, max(0, int(t/c.end()*float64(2*columns)))) }
	for _, sample := range c.samples {
		if c.marked != nil && c.marked(sample) {
			for x := column(sample.T - sample.Span); x <= column(sample.T); x++ {
				for _, row := range grid {
					row[x/2].marked = true
				}
			}
		}
	}
	for i, curve := range c.curves {
		previous := -1
		for _, sample := range c.samples {
			v, ok := curve.value(sample)
			if !ok {
				previous = -1
				continue
			}
			level := int(math.Round((high - v) / (high - low) * float64(4*rows-1)))
			if previous < 0 {
				previous = level
			}
			for x := column(sample.T - sample.Span); x <= column(sample.T); x, previous = x+1, level {
				for y := min(previous, level); y <= max(previous, level); y++ {
					at := &grid[y/4][x/2]
					if at.dots == 0 {
						at.curve = i
					}
					at.dots |= brailleDots[x%2][y%4]
				}
			}
		}
	}
	return grid
}

// paint writes a row with one escape sequence for each stretch of one colour.
func (c chart) paint(t theme, row []cell) string {
	var line, stretch strings.Builder
	var current ink
	for _, at := range row {
		glyph, pen := ' ', ink("")
		switch {
		case at.dots != 0 && t.colourless:
			glyph = symbols[at.curve%len(symbols)]
		case at.dots != 0:
			glyph, pen = blankBrailleCell+at.dots, c.curves[at.curve].ink
		case at.marked && t.colourless:
			glyph = '░'
		}
		if at.marked {
			pen = ink(strings.Trim(string(t.shade+";"+pen), ";"))
		}
		if pen != current {
			line.WriteString(current.on(stretch.String()))
			stretch.Reset()
			current = pen
		}
		stretch.WriteRune(glyph)
	}
	return line.String() + current.on(stretch.String())
}
