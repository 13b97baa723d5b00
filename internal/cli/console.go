package cli

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"dlxbench/report"
	"dlxbench/report/tui"
	"dlxbench/result"
)

// console is the process's stderr. While a screen is drawn on it, lines are held back
// and printed once the terminal is restored.
var console sharedStderr

type sharedStderr struct {
	mu     sync.Mutex
	screen *tui.Screen
	held   []string
}

func (s *sharedStderr) println(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.screen == nil {
		fmt.Fprintln(os.Stderr, line)
		return
	}
	s.held = append(s.held, line)
	s.screen.Say(line)
}

func (s *sharedStderr) open(options tui.Options) {
	s.mu.Lock()
	defer s.mu.Unlock()
	options.Closed = s.release
	s.screen = tui.Open(os.Stderr, options)
}

func (s *sharedStderr) release(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.held = append(s.held, fmt.Sprintf("dlxbench: going on without the live screen: %v", err))
	}
	for _, line := range s.held {
		fmt.Fprintln(os.Stderr, line)
	}
	s.screen, s.held = nil, nil
}

// restore closes the screen, if there is one.
func (s *sharedStderr) restore() {
	if screen := s.current(); screen != nil {
		screen.Close()
	}
}

func (s *sharedStderr) current() *tui.Screen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen
}

// say tells the user something on stderr, with control characters other than newlines neutralised.
func say(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		console.println(report.Plain(line))
	}
}

// urlSecrets match a URL's password and its query, each with what stands in for it.
var urlSecrets = map[string]*regexp.Regexp{"@": regexp.MustCompile(`(?s)://[^:/]*(:.*@)`), "?": regexp.MustCompile(`(?s)://[^?]*(\?.+)`)}

// withoutPasswords removes from text the password and query of any URL among args, since an error
// about a misplaced argument quotes it.
func withoutPasswords(text string, args []string) string {
	for _, arg := range args {
		for _, rest := range []string{"@", "?"} {
			if match := urlSecrets[rest].FindStringSubmatch(arg); match != nil {
				quoted := strings.Trim(strconv.Quote(match[1]), `"`)
				text = strings.NewReplacer(match[1], rest, quoted, rest).Replace(text)
			}
		}
	}
	return text
}

const noTUIFlag = "no-tui"

// wantsScreen leaves the terminal alone if output is redirected, perhaps to a pager that needs it.
func wantsScreen(c *cli.Context) bool {
	return !c.Bool(noTUIFlag) && os.Getenv("TERM") != "dumb" &&
		term.IsTerminal(int(os.Stdout.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) && inForeground(os.Stderr)
}

// openScreen draws on stderr until the console is restored.
func openScreen(shutdown *shutdown, outcome *result.Result, runs int, audits bool) {
	console.open(tui.Options{
		Scenario:  outcome.Scenario,
		TimeScale: outcome.TimeScale,
		Runs:      runs,
		Audit:     audits,
		Stop:      shutdown.stop,
		Interrupt: shutdown.interrupt,
	})
}

// showPhase tells the screen, if there is one, of a phase outside any run.
func showPhase(phase result.Phase) {
	if screen := console.current(); screen != nil {
		screen.Observe(result.Progress{Phase: phase})
	}
}
