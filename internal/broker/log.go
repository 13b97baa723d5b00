package broker

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	logLimit   = 64 << 10
	causeLimit = 500
)

var (
	failureLine = regexp.MustCompile(`(?im)BOOT FAILED|^error\b`)
	// Colours, a log line's time, level and process, and underlining.
	decoration = regexp.MustCompile(`\x1b\[[\d;]*m|\d{4}-\S+ \S+ \[\w+\] <[\d.]+>|={4,}`)
)

// logTail keeps the end of a process's output, to explain a failure.
type logTail struct {
	mu   sync.Mutex
	text []byte
}

func (l *logTail) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	l.text = l.text[max(0, len(l.text)-logLimit):]
	return len(p), nil
}

func (l *logTail) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}

// cause is one short line: what follows the first announced failure, since
// pages of stack trace come after it, or else the end of the output.
func (l *logTail) cause() string {
	text := decoration.ReplaceAllString(l.String(), "")
	if at := failureLine.FindStringIndex(text); at != nil {
		text = text[at[0]:]
	} else {
		text = text[max(0, len(text)-causeLimit):]
	}
	// RabbitMQ prints a boot failure twice, interleaved.
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(text, "")) {
		if line = strings.TrimSpace(line); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return "it printed nothing"
	}
	return fmt.Sprintf("%.*s", causeLimit, strings.Join(lines, " "))
}
