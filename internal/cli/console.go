package cli

import (
	"fmt"
	"os"
	"sync"

	"dlxbench/report/tui"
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
