package process

import (
	"strings"
	"sync"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const (
	tailLines = 20
	tailWidth = 500
)

// tail keeps the last lines of output, for error messages.
type tail struct {
	mu    sync.Mutex
	lines [tailLines][]byte
	count int
}

func (t *tail) add(line []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	slot := &t.lines[t.count%tailLines]
	*slot = append((*slot)[:0], line[:min(len(line), tailWidth)]...)
	if len(line) > tailWidth {
		*slot = append(*slot, "..."...)
	}
	t.count++
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines []string
	for i := max(0, t.count-tailLines); i < t.count; i++ {
		text := strings.ToValidUTF8(string(t.lines[i%tailLines]), "?")
		lines = append(lines, strings.Map(printable, ansi.Strip(text)))
	}
	return strings.Join(lines, "\n")
}

func printable(r rune) rune {
	if r == '\t' || unicode.IsGraphic(r) {
		return r
	}
	return '?'
}
