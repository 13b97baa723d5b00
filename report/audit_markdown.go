package report

import (
	"fmt"
	"strings"

	"dlxbench/result"
)

// auditMarkdown is the card as a nested list, since a table's cell cannot hold the frames.
func auditMarkdown(r *result.Result) string {
	var out strings.Builder
	card := NewCard(r.Audit)
	out.WriteString("# " + markdownText(setting(r)) + "\n\n")
	writeParagraphs(&out, Description(r), card.Headline, card.Behaviour, scaleNote(r))
	for _, t := range card.Trials {
		fmt.Fprintf(&out, "- **%s** %s: %s\n", markdownText(t.Mark()), markdownText(t.Name), markdownText(t.Says))
		for _, d := range t.Defects {
			fmt.Fprintf(&out, "  - **%s**: %s\n", markdownText(strings.TrimSpace(d.Heading())), markdownText(d.Message))
			for i, frame := range d.Frames {
				fmt.Fprintf(&out, "    %d. %s\n", i+1, markdownBlock(frame))
			}
		}
	}
	return strings.TrimRight(out.String(), "\n") + "\n"
}
