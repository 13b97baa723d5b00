package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-runewidth"

	"dlxbench/result"
)

const (
	// summaryLines, and the two that name the result's files, make 30.
	summaryLines = 28
	// answerRoom is the most of them that the sentences above the table take.
	answerRoom = 16
	// Where rows and text compete, the text keeps textRoom lines. One note or finding takes at most entryRoom.
	textRoom, entryRoom = 5, 4
	narrowest, widest   = 60, 120
)

// Summary writes the first screen of a result for a terminal of a width, or 0 if that is not known:
// the answer, the lead table and the worst findings. Of an audit it writes the card.
func Summary(w io.Writer, r *result.Result, width int) error {
	if width == 0 {
		width = tableWidth
	}
	width = min(max(width, narrowest), widest)
	if r.Audit != nil {
		return writeLines(w, briefAudit(r, width))
	}
	answer := Summarise(r)
	lines := answerLines(r, answer, width, answerRoom)

	entries, labels := slices.Clone(answer.Notes), LabelFocus(r)
	for _, f := range Fold(r.Focus().Runs...) {
		entries = append(entries, fmt.Sprintf("%s (%s): %s", f.Heading(), labels.where(f), f.Message))
	}
	text := make([][]string, len(entries))
	for i, entry := range entries {
		text[i] = wrapped(width, entryRoom, entry, "", gutter)
	}

	room := summaryLines - len(lines) - 2 // an empty line after the table, and the last
	table, rowsLeft := leadLines(Choice(r), width, room-min(textRoom, len(slices.Concat(text...))))
	lines = append(append(lines, table...), "")
	for ; len(text) > 0 && len(lines)+len(text[0]) < summaryLines; text = text[1:] {
		lines = append(lines, text[0]...)
	}
	return writeLines(w, append(lines, leftOut(rowsLeft, len(text))))
}

func leftOut(rows, notes int) string {
	var parts []string
	if rows > 0 {
		parts = append(parts, english.Plural(rows, "more row", ""))
	}
	if notes > 0 {
		parts = append(parts, english.Plural(notes, "more note", ""))
	}
	return "--details gives " + english.WordSeries(append(parts, "all figures"), "and") + "."
}

// answerLines ends in an empty line. To stay within limit it cuts its longest paragraphs.
func answerLines(r *result.Result, answer Answer, width, limit int) (lines []string) {
	for each := min(limit, 1000); each > 0 && (lines == nil || len(lines) > limit); each-- {
		lines = nil
		for i, paragraph := range []string{answer.Choice, answer.Warning, answer.Verdict, answer.Scale, setting(r)} {
			if paragraph != "" {
				lines = append(append(lines, wrapped(width, each, paragraph, "", "")...), "")
			}
			if i == 0 && len(answer.Paste) > 0 {
				lines = append(append(lines, pasteLines(answer.Paste)...), "")
			}
		}
	}
	return lines
}

// pasteLines are never cut, so many flags share one line.
func pasteLines(flags []string) (lines []string) {
	if len(flags) > maxNamed {
		flags = []string{strings.ReplaceAll(strings.Join(flags, "\n"), "\\\n", "")}
	}
	for _, line := range flags {
		lines = append(lines, gutter+Plain(line))
	}
	return lines
}

// leadLines lays a table out in room lines. It keeps the first rows and the first columns, since those have the worst news.
func leadLines(table Table, width, room int) (lines []string, rowsLeft int) {
	var rows []Row
	for _, section := range table.Sections {
		rows = append(rows, section.Rows...)
	}
	if len(rows) == 0 {
		return nil, 0
	}
	// The line that names the columns left out may cost a row, and fewer rows may make room for a column.
	for n := min(len(rows), max(room-headingLines, 1)); ; n-- {
		if lines = fitColumns(table.Columns, rows[:n], width); len(lines) <= room || n == 1 {
			return lines, len(rows) - n
		}
	}
}

// fitColumns writes the columns that fit, and then names the others.
func fitColumns(titles []string, rows []Row, width int) (lines []string) {
	labels := make([]string, headingLines)
	for _, row := range rows {
		labels = append(labels, shortened(row.Label, width/3))
	}
	lines = aligned(labels, runewidth.FillRight)
	for i, title := range titles {
		column := heading(title)
		for _, row := range rows {
			column = append(column, cell(row.Cells[i].Text))
		}
		if column = aligned(column, runewidth.FillLeft); runewidth.StringWidth(lines[0]+gutter+column[0]) > width {
			lines = append(lines, noRoomFor(titles[i:], width))
			break
		}
		for n := range lines {
			lines[n] += gutter + column[n]
		}
	}
	for n := range lines {
		lines[n] = strings.TrimRight(lines[n], " ")
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// noRoomFor names as many columns as one line holds, and counts the rest.
func noRoomFor(titles []string, width int) string {
	for n := len(titles); n > 0; n-- {
		names := slices.Clone(titles[:n])
		if n < len(titles) {
			names = append(names, fmt.Sprint(len(titles)-n, " more"))
		}
		if line := "No room for " + Plain(english.WordSeries(names, "and")) + "."; runewidth.StringWidth(line) <= width {
			return line
		}
	}
	return "No room for " + english.Plural(len(titles), "more column", "") + "."
}

const headingLines = 2

// heading breaks a column's title where its two lines are most even.
func heading(title string) []string {
	best, words := []string{"", cell(title)}, strings.Fields(cell(title))
	for i := 1; i < len(words); i++ {
		if lines := []string{strings.Join(words[:i], " "), strings.Join(words[i:], " ")}; widestOf(lines) < widestOf(best) {
			best = lines
		}
	}
	return best
}

func widestOf(texts []string) (width int) {
	for _, text := range texts {
		width = max(width, runewidth.StringWidth(text))
	}
	return width
}

func aligned(texts []string, fill func(string, int) string) []string {
	width := widestOf(texts)
	for i, text := range texts {
		texts[i] = fill(text, width)
	}
	return texts
}
