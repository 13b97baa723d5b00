package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// fit cuts or pads a line to exactly width cells.
func fit(line string, width int) string {
	if ansi.StringWidth(line) > width {
		line = ansi.Truncate(line, width, "…")
	}
	return line + strings.Repeat(" ", max(0, width-ansi.StringWidth(line)))
}

func alignRight(text string, width int) string {
	return strings.Repeat(" ", max(0, width-ansi.StringWidth(text))) + text
}

// spread puts right at the end of the line, and cuts left to make room for it.
func spread(left, right string, width int) string {
	return fit(fit(left, max(0, width-ansi.StringWidth(right)))+right, width)
}

// clip keeps at most height lines, and says how many it left out.
func clip(lines []string, height int) []string {
	if len(lines) <= height || height < 2 {
		return lines[:min(len(lines), max(0, height))]
	}
	return append(lines[:height-1:height-1], fmt.Sprintf("… %d more lines", len(lines)-height+1))
}

// pack fills lines with items, indenting all but the first line.
func pack(items []string, indent string, width int) (lines []string) {
	for i, item := range items {
		switch last := len(lines) - 1; {
		case i == 0:
			lines = []string{item}
		case ansi.StringWidth(lines[last])+2+ansi.StringWidth(item) <= width:
			lines[last] += "  " + item
		default:
			lines = append(lines, indent+item)
		}
	}
	return lines
}

// beside joins two blocks of the same height.
func beside(left, right []string) []string {
	for i := range left {
		left[i] += right[i]
	}
	return left
}

// panel is a titled block, whose body draws itself into the room that it is given.
type panel struct {
	title string
	body  func(width, height int) []string
}

// ruled draws a panel of exactly width by height under a rule, which costs it one row.
func (t theme) ruled(p panel, width, height int) []string {
	lines := []string{t.rule("─", p.title, " ", width)}
	for _, line := range filled(p, width-1, height-1) {
		lines = append(lines, line+" ")
	}
	return lines
}

// boxed draws a panel of exactly width by height inside a border.
func (t theme) boxed(p panel, width, height int) []string {
	lines, side := []string{t.rule("╭─", p.title, "╮", width)}, t.dim.on("│")
	for _, line := range filled(p, width-4, height-2) {
		lines = append(lines, side+" "+line+" "+side)
	}
	return append(lines, t.dim.on("╰"+strings.Repeat("─", width-2)+"╯"))
}

func (t theme) rule(start, title, end string, width int) string {
	title = ansi.Truncate(" "+title+" ", width-3, "…")
	return t.dim.on(start) + t.strong.on(title) + t.dim.on(strings.Repeat("─", width-ansi.StringWidth(start+title+end))+end)
}

func filled(p panel, width, height int) []string {
	lines := make([]string, height)
	copy(lines, clip(p.body(width, height), height))
	for i := range lines {
		lines[i] = fit(lines[i], width)
	}
	return lines
}
