package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
)

// shutdown turns signals into an orderly end: the first cancels the command's context,
// and the second leaves at once, after only the steps given to beforeLeaving.
type shutdown struct {
	signals chan os.Signal
	cancel  context.CancelFunc
	watcher sync.WaitGroup

	mu    sync.Mutex
	steps []*func()
}

func watchSignals(parent context.Context) (context.Context, *shutdown) {
	ctx, cancel := context.WithCancel(parent)
	s := &shutdown{signals: make(chan os.Signal, 2), cancel: cancel}
	signal.Notify(s.signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(s.signals, syscall.SIGHUP)
	}
	// Unless SIGPIPE is caught, a write to a closed stdout or stderr kills the process and
	// orphans its broker. Ignoring it instead would be inherited by child processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	s.watcher.Go(s.watch)
	return ctx, s
}

func (s *shutdown) watch() {
	if _, open := <-s.signals; !open {
		return
	}
	s.cancel()
	say("stopping; press Ctrl-C again to leave at once")
	for received := range s.signals {
		// A closing terminal may hang up twice, once from the shell and once from the kernel.
		if received != syscall.SIGHUP {
			s.leave()
		}
	}
}

// interrupt stands in for the SIGINT that a terminal in raw mode does not send. It must
// not be called after close.
func (s *shutdown) interrupt() {
	select {
	case s.signals <- os.Interrupt:
	default: // two are waiting already
	}
}

// stop asks for an orderly end, however often it is called.
func (s *shutdown) stop() {
	select {
	case s.signals <- syscall.SIGHUP: // the one signal that never means "leave at once"
	default:
	}
}

func (s *shutdown) leave() {
	console.restore()
	s.mu.Lock() // never released: nothing may start from here on
	for _, step := range slices.Backward(s.steps) {
		(*step)()
	}
	os.Exit(exitInterrupted)
}

// beforeLeaving adds a quick step that even a second signal does not skip. Steps run
// last first, on another goroutine than the command's.
func (s *shutdown) beforeLeaving(step func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, &step)
}

// Guard takes the steps that undo the faults of one run, and forgets them at its end.
func (s *shutdown) Guard() (beforeLeaving func(undo func() error), end func()) {
	var own []*func()
	beforeLeaving = func(undo func() error) {
		step := func() {
			if err := undo(); err != nil {
				say("dlxbench: undoing a fault: %v", err)
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.steps, own = append(s.steps, &step), append(own, &step)
	}
	return beforeLeaving, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.steps = slices.DeleteFunc(s.steps, func(step *func()) bool { return slices.Contains(own, step) })
	}
}

func (s *shutdown) close() {
	signal.Stop(s.signals)
	close(s.signals)
	s.watcher.Wait()
	s.cancel()
}
