package report

import (
	"fmt"
	"io"
	"strings"

	"dlxbench/result"
)

// Markdown writes the summary of a result for a pull request or a CI job's page.
func Markdown(w io.Writer, r *result.Result) error {
	if r.Audit != nil {
		_, err := io.WriteString(w, auditMarkdown(r))
		return err
	}
	var out strings.Builder
	answer := Summarise(r)
	out.WriteString("# " + markdownText(setting(r)) + "\n\n")
	writeParagraphs(&out, Description(r), answer.Choice)
	for i, line := range answer.Paste {
		out.WriteString("    " + Plain(line) + "\n") // indented code, which no text can close
		if i == len(answer.Paste)-1 {
			out.WriteString("\n")
		}
	}
	writeParagraphs(&out, answer.Warning, answer.Verdict, answer.Scale)
	writeMarkdownTable(&out, "run", Choice(r))
	writeParagraphs(&out, answer.Notes...)
	if r.Searched() {
		writeMarkdownTable(&out, "variant", Trials(r))
	}
	labels, r := LabelFocus(r), r.Focus()
	title := "## Findings\n\n"
	for _, finding := range Fold(r.Runs...) {
		fmt.Fprintf(&out, "%s- **%s** (%s): %s\n", title, markdownText(finding.Heading()), markdownText(labels.where(finding)), markdownText(finding.Message))
		title = ""
	}
	if title == "" {
		out.WriteString("\n")
	}
	if len(r.Runs) > 0 && len(r.Runs) <= maxSideBySide {
		out.WriteString("## All figures\n\n")
		writeMarkdownTable(&out, "", labels.Variants(r, textQueues))
	}
	_, err := io.WriteString(w, strings.TrimRight(out.String(), "\n")+"\n")
	return err
}

func writeParagraphs(out *strings.Builder, paragraphs ...string) {
	for _, paragraph := range paragraphs {
		if text := markdownBlock(paragraph); text != "" {
			out.WriteString(text + "\n\n")
		}
	}
}

// markdownBlock is for the start of a line or a list item, where "-", "+" and "1." or "1)" would open a list.
func markdownBlock(text string) string {
	text = markdownText(strings.TrimSpace(text))
	if rest := strings.TrimLeft(text, "0123456789"); strings.IndexAny(rest, "-+.)") == 0 {
		return strings.TrimSuffix(text, rest) + `\` + rest
	}
	return text
}

func writeMarkdownTable(out *strings.Builder, corner string, table Table) {
	if len(table.Columns) == 0 {
		return
	}
	line := func(label string, cells []Cell) {
		out.WriteString("| " + label + " |")
		for _, cell := range cells {
			out.WriteString(" " + markdownText(cell.Text) + " |")
		}
		out.WriteString("\n")
	}
	line(corner, Texts(table.Columns...))
	out.WriteString("|---|" + strings.Repeat("--:|", len(table.Columns)) + "\n")
	var notes []string
	for _, section := range table.Sections {
		if section.Title != "" {
			line("**"+markdownText(strings.TrimSpace(section.Title))+"**", make([]Cell, len(table.Columns)))
		}
		for _, row := range section.Rows {
			line(markdownText(row.Label), row.Cells)
		}
		notes = append(notes, section.Note)
	}
	out.WriteString("\n")
	writeParagraphs(out, notes...)
}

// markdownEscapes covers CommonMark's inline markup, and GitHub's tables, maths and bare links.
var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`, "@", `\@`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "://", `\://`, "www.", `www\.`,
)

func markdownText(text string) string { return markdownEscapes.Replace(Plain(text)) }
