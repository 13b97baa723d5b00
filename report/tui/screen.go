// Package tui draws a run live on a terminal, from the snapshots that also become the result.
// It leaves signals, and what a request to stop means, to its caller.
package tui

import (
	"os"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	_ "dlxbench/report/tui/noquery" // must be initialised before bubbletea
	"dlxbench/result"
)

const (
	pollEvery       = 250 * time.Millisecond // as often as the runner samples
	framesPerSecond = 8
)

// Options say what a Screen shows, and whom it tells.
type Options struct {
	Scenario  string
	TimeScale float64 // 0 for real time
	Runs      int     // how many are to be played
	Audit     bool    // the runs are trials, which only the card at the end judges
	// Stop is called on q, and Interrupt on Ctrl-C. They must not block.
	Stop, Interrupt func()
	// Closed is called once the terminal is restored, with the reason if Close was not it.
	Closed func(error)
}

// Screen owns the terminal from Open to Close. Its methods may be called from any goroutine;
// all but Close only store what they are given, so that a slow terminal never holds up a run.
type Screen struct {
	done chan struct{}

	mu      sync.Mutex
	changes []func(*board)
	closing bool
	program *tea.Program
}

// Open takes over the terminal.
func Open(terminal *os.File, options Options) *Screen {
	output := termenv.NewOutput(terminal)
	profile := output.EnvColorProfile()
	s := &Screen{done: make(chan struct{})}
	m := &model{screen: s, board: newBoard(options), theme: newTheme(profile, profile == termenv.Ascii || output.HasDarkBackground())}
	s.program = tea.NewProgram(m, tea.WithOutput(terminal), tea.WithAltScreen(), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond))
	go func() {
		defer close(s.done)
		_, err := s.program.Run() // it also restores the terminal after a panic in the model
		s.mu.Lock()
		s.closing = true
		s.mu.Unlock()
		options.Closed(err)
	}()
	return s
}

// Begin starts the view of the next run.
func (s *Screen) Begin(variant, label string) { s.store(func(b *board) { b.begin(variant, label) }) }

// Observe takes the next snapshot.
func (s *Screen) Observe(progress result.Progress) {
	now := time.Now()
	s.store(func(b *board) { b.observe(progress, now) })
}

// Finish takes the judged result of the run that Begin started, or nil to take it off the screen.
func (s *Screen) Finish(run *result.Run) { s.store(func(b *board) { b.finish(run) }) }

// Say shows a line beside the keys, until the next line or run.
func (s *Screen) Say(line string) { s.store(func(b *board) { b.notice = line }) }

// Close restores the terminal. It may be called more than once.
func (s *Screen) Close() {
	s.program.Quit()
	<-s.done
}

func (s *Screen) store(change func(*board)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closing {
		s.changes = append(s.changes, change)
	}
}

func (s *Screen) take() (changes []func(*board)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changes, s.changes = s.changes, nil
	return changes
}

// model keeps the last frame, since bubbletea asks for a view after every message.
type model struct {
	screen        *Screen
	board         *board
	theme         theme
	width, height int
	frame         string
}

func (m *model) Init() tea.Cmd { return poll() }

func poll() tea.Cmd { return tea.Tick(pollEvery, func(now time.Time) tea.Msg { return now }) }

func (m *model) View() string { return m.frame }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		m.press(msg.String())
	case time.Time:
		next = poll()
		changes := m.screen.take()
		for _, change := range changes {
			change(m.board)
		}
		if secondPassed := m.board.advance(msg); !secondPassed && len(changes) == 0 {
			return m, next
		}
	default:
		return m, nil
	}
	m.frame = view{m.board, m.theme}.draw(m.width, m.height)
	return m, next
}

func (m *model) press(key string) {
	switch key {
	case "q":
		m.board.Stop()
	case "ctrl+c":
		m.board.Interrupt()
	case "tab":
		m.board.page = (m.board.page + 1) % len(pages)
	}
}
