//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/term"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
)

const enterScreen, leaveScreen, showCursor = "\x1b[?1049h", "\x1b[?1049l", "\x1b[?25h"

// onPty is dlxbench on a terminal of its own, which answers no query.
type onPty struct {
	*exec.Cmd
	t        *testing.T
	keyboard *os.File
	before   term.State
	drained  chan struct{}

	mu     sync.Mutex
	output []byte
}

func startOnPty(t *testing.T, terminal string, args ...string) *onPty {
	t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tty.Close() }()
	p := &onPty{Cmd: exec.CommandContext(t.Context(), "dlxbench", args...), t: t, keyboard: keyboard, drained: make(chan struct{})}
	p.before = p.modes()
	p.Env = append(os.Environ(), "TERM="+terminal, "CI=", "NO_COLOR=")
	p.Stdin, p.Stdout, p.Stderr, p.SysProcAttr = tty, tty, tty, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := pty.Setsize(keyboard, &pty.Winsize{Cols: 80, Rows: 24}); err != nil {
		t.Fatal(err)
	}
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.drained)
		buffer := make([]byte, 1<<16)
		for n, err := 0, error(nil); err == nil; {
			n, err = keyboard.Read(buffer)
			p.mu.Lock()
			p.output = append(p.output, buffer[:n]...)
			p.mu.Unlock()
		}
	}()
	t.Cleanup(func() { <-p.drained; _ = keyboard.Close() })
	return p
}

func (p *onPty) modes() term.State {
	state, err := term.GetState(int(p.keyboard.Fd()))
	if err != nil {
		p.t.Fatal(err)
	}
	return *state
}

func (p *onPty) written() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.output)
}

// await waits until pattern has matched n different texts.
func (p *onPty) await(pattern string, n int) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		seen := map[string]bool{}
		for _, match := range regexp.MustCompile(pattern).FindAllString(ansi.Strip(p.written()), -1) {
			seen[match] = true
		}
		if len(seen) >= n {
			return
		}
	}
	p.t.Fatalf("fewer than %d different %q in:\n%s", n, pattern, ansi.Strip(p.written()))
}

func (p *onPty) end(wantCode int) string {
	p.t.Helper()
	_ = p.Wait() // the code says more
	<-p.drained
	if code := p.ProcessState.ExitCode(); code != wantCode {
		p.t.Errorf("exit code %d, want %d:\n%s", code, wantCode, ansi.Strip(p.written()))
	}
	return p.written()
}

func steadyRun(t *testing.T, out string) []string {
	return []string{"run", "requeue-vs-dlx", "--variant", "dlx", "--set", "duration=2m", "--set", "publishers.shop.rate=200",
		"--out", out, "--url", brokertest.Shared(t).URLs()[0]}
}

func TestScreenMovesAndEveryExitRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, keys, scrollback string }{
		{"q", "q", `(?s)stopping.*goodput.*result: .*report: `},
		{"Ctrl-C", "\x03", `(?s)stopping.*goodput.*result: .*report: `},
		{"Ctrl-C twice", "\x03\x03", `result: `},
		{"SIGTERM", "", `(?s)stopping.*goodput.*result: .*report: `},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			out := t.TempDir()
			p := startOnPty(t, "tmux-256color", steadyRun(t, out)...)
			p.await(`goodput [1-9]\d*`, 1)
			p.await(`orders\.dlq +dead \d+ deep`, 2)
			if p.modes() == p.before {
				t.Error("the terminal is not in raw mode")
			}
			_, err := p.keyboard.WriteString(test.keys)
			if test.keys == "" {
				err = p.Process.Signal(syscall.SIGTERM)
			}
			if err != nil {
				t.Fatal(err)
			}
			output := p.end(exitInterrupted)
			_, after, left := strings.Cut(output, leaveScreen)
			if !left || !strings.Contains(after, showCursor) || p.modes() != p.before {
				t.Errorf("the terminal was not restored: %q", after)
			}
			if !regexp.MustCompile(test.scrollback).MatchString(after) {
				t.Errorf("the scrollback does not match %s:\n%s", test.scrollback, after)
			}
			stored, err := result.Read(filepath.Join(out, "result.json"))
			if err != nil {
				t.Fatal(err)
			}
			if run := stored.Runs[0]; run.Complete || run.Messages.Processed == 0 {
				t.Errorf("want an incomplete run with messages, got complete=%v %+v", run.Complete, run.Messages)
			}
		})
	}
}

func TestPlainLinesOnATerminal(t *testing.T) {
	t.Parallel()
	for terminal, flags := range map[string][]string{"xterm": {"--no-tui"}, "dumb": nil} {
		t.Run(terminal, func(t *testing.T) {
			t.Parallel()
			p := startOnPty(t, terminal, append(steadyRun(t, t.TempDir()), flags...)...)
			p.await(`dlx: publishing`, 1)
			if _, err := p.keyboard.WriteString("\x03"); err != nil {
				t.Fatal(err)
			}
			if output := p.end(exitInterrupted); strings.Contains(output, enterScreen) {
				t.Errorf("a screen was drawn: %q", output)
			}
		})
	}
}

func TestHelpDoesNotQueryTheTerminal(t *testing.T) {
	if output := startOnPty(t, "xterm-256color", "--help").end(exitPass); strings.Contains(output, "\x1b") {
		t.Errorf("escape codes in %q", output)
	}
}
