package service

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/process"
	"dlxbench/runner/internal/proxy"
)

// restartDelay keeps a service that dies at once from taking the machine.
const restartDelay = 100 * time.Millisecond

// instance is one of a service's processes, or the one that the user starts, with a proxy of its own.
// All that changes is guarded by the tracker's lock.
type instance struct {
	*Group
	proxy   *proxy.Proxy
	spec    process.Spec
	process *process.Process // nil while there is none

	life             int  // counts its processes
	struck           bool // by a crash point: it is dead, whatever it has still sent
	killed, stopping bool // by a fault
	connections      int
	taking           int // subscriptions to the service's queue
	ready            bool
	awaySince        time.Time
	lastTrouble      error
	cpu              time.Duration // of its earlier processes
	maxRSS           int64
}

// hurt tells whether a fault can be what ends its connections.
func (in *instance) hurt() bool { return in.struck || in.killed || in.stopping || in.disturbed() }

func (in *instance) kill() {
	if in.process != nil {
		in.killed = true
		in.process.Kill()
	}
}

// supervise starts the process again whenever it ends, as its supervisor would.
func (in *instance) supervise(fail func(error)) {
	for in.awaitTurn() {
		in.mu.Lock()
		p, err := process.Start(in.spec)
		in.process, in.struck, in.killed, in.stopping, in.awaySince = p, false, false, false, time.Now()
		in.mu.Unlock()
		if err != nil {
			fail(fmt.Errorf("service %q did not start: %w", in.Name, err))
			return
		}
		select {
		case <-p.Exited():
		case <-in.closing:
			p.Stop(endGrace)
		}
		in.awaitHangUp()
		if wasReady := in.exited(p); !wasReady && !await.IsClosed(in.closing) {
			fail(in.explain("ended ("+p.Status()+") before it took from queue "+fmt.Sprintf("%q", in.Queue), p))
			return
		}
		select {
		case <-time.After(restartDelay):
		case <-in.closing:
		}
	}
}

// awaitTurn waits while a fault keeps the service down, and returns false once the run is over.
func (in *instance) awaitTurn() bool {
	in.until(in.closing, func() bool { return in.downs == 0 })
	return !await.IsClosed(in.closing)
}

// awaitHangUp lets the proxy forward the last that a dead process had sent.
func (in *instance) awaitHangUp() {
	deadline := time.Now().Add(time.Second)
	in.until(in.closing, func() bool { return in.connections == 0 || time.Now().After(deadline) })
	in.proxy.Cut()
}

func (in *instance) exited(p *process.Process) (wasReady bool) {
	cpu, rss := p.Usage()
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.killed && !in.stopping && !in.frozen {
		in.totals.Exits++
	}
	in.died(in, in.stopping && !in.killed && !strings.HasPrefix(p.Status(), "signal"))
	in.process, in.life, in.cpu, in.maxRSS = nil, in.life+1, in.cpu+cpu, max(in.maxRSS, rss)
	return in.ready
}

// explain adds to what went wrong all that may show why.
func (in *instance) explain(what string, p *process.Process) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	text := fmt.Sprintf("service %q %s", in.Name, what)
	if in.lastTrouble != nil {
		text += "; " + in.lastTrouble.Error()
	}
	if p != nil && p.Tail() != "" {
		text += ". The end of its output:\n" + p.Tail()
	} else if p != nil {
		text += ". It printed nothing"
	}
	return errors.New(strings.ReplaceAll(text, in.password, hidden))
}

// whyNotReady is nil once it has taken from its queue.
func (in *instance) whyNotReady() error {
	in.mu.Lock()
	p, what := in.process, fmt.Sprintf("did not take from queue %q within %v: ", in.Queue, in.StartTimeout)
	switch {
	case in.ready:
		in.mu.Unlock()
		return nil
	case len(in.subscribed) > 0:
		what += fmt.Sprintf("it takes from %q, so name one of those as its queue", slices.Sorted(maps.Keys(in.subscribed)))
	case in.connections > 0:
		what += "it is connected, and takes from none"
	case in.Listen != "":
		what += "nothing is connected to " + in.proxy.Addr().String()
	default:
		what += "it is not connected. It must use the URL in AMQP_URL, or one that env or command gives it as ${url}"
	}
	in.mu.Unlock()
	return in.explain(what, p)
}

const hidden = "(password)"

// lineReader takes the service's output, and keeps the run's password out of the file.
func (in *instance) lineReader(output io.Writer) func([]byte) {
	password := []byte(in.password)
	return func(line []byte) {
		in.logged(line)
		if output != nil {
			_, _ = output.Write(append(bytes.ReplaceAll(bytes.TrimSuffix(line, []byte("\n")), password, []byte(hidden)), '\n'))
		}
	}
}

func (in *instance) troubled(err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.lastTrouble = err
}
