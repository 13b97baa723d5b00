package scenarios

import (
	"errors"
	"fmt"
	"strings"

	"dlxbench/internal/notation"
)

// line is where a value came from: a line of the file, or -n for the nth assignment.
type line int

// problems keeps the first mistake in a scenario, so that the code that reads
// one can go straight on. Later mistakes are often echoes of the first.
type problems struct {
	file    string
	sets    []assignment
	variant string // "" in a file without variants
	err     error
}

func (p *problems) fail(at line, format string, args ...any) {
	if p.err != nil {
		return
	}
	message := p.place(at) + ": " + fmt.Sprintf(format, args...)
	if p.variant != "" {
		message += " (variant " + p.variant + ")"
	}
	p.err = errors.New(notation.Printable(message))
}

func (p *problems) place(at line) string {
	if at < 0 {
		return p.sets[-at-1].flag + " " + Shown(p.sets[-at-1].text)
	}
	return fmt.Sprintf("%s:%d", p.file, max(at, 1))
}

// blame picks, of two values that conflict, the one that was given last.
func blame(a, b line) line {
	if a < 0 || b < 0 {
		return min(a, b)
	}
	return max(a, b)
}

// suggest names the nearest of known, or all of them if they are few and none is near.
func suggest(word string, known []string) string {
	if len(known) == 0 {
		return "there are none"
	}
	nearest, near := notation.Nearest(word, known)
	if near || len(known) == 1 || len(known) > 20 {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(known, ", ")
}
