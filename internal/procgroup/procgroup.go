//go:build unix

// Package procgroup starts commands in a process group that dies with dlxbench, however that ends,
// and that the terminal's Ctrl-C does not reach.
package procgroup

import (
	"fmt"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript kills its own group when its stdin closes, as it does even at a kill -9 of dlxbench. It ignores
// what a member may send to its group, and the SIGHUP that an orphaned group with a frozen member gets.
const watchdogScript = `trap '' HUP INT QUIT TERM USR1 USR2; echo; read -r _; kill -s KILL 0`

// Group has its watchdog's pid as its id. The system cannot reuse that id until Close
// reaps the watchdog, and nothing is sent to it afterwards.
type Group struct {
	watchdog *exec.Cmd

	mu     sync.Mutex
	closed bool
}

// Start starts cmd in a new group.
func Start(cmd *exec.Cmd) (*Group, error) {
	watchdog, err := startWatchdog()
	if err != nil {
		return nil, fmt.Errorf("watchdog: %w", err)
	}
	g := &Group{watchdog: watchdog}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.ID()}
	if err := cmd.Start(); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

func startWatchdog() (*exec.Cmd, error) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript)
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// cmd holds our end of the pipe open until Wait.
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	ready, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, err
	}
	return cmd, nil
}

// ID is also the pid of the watchdog.
func (g *Group) ID() int { return g.watchdog.Process.Pid }

// Signal reaches every member. It has nothing to report: it fails only when the group is gone.
func (g *Group) Signal(signal syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return
	}
	if _ = syscall.Kill(-g.ID(), signal); signal == syscall.SIGSTOP {
		_ = syscall.Kill(g.ID(), syscall.SIGCONT) // the watchdog must stay awake
	}
}

// Closed tells whether the id may have passed to a stranger.
func (g *Group) Closed() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.closed
}

// Close kills what is left, and gives up the group's id. It may be called more than once.
func (g *Group) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		_ = syscall.Kill(-g.ID(), syscall.SIGKILL)
		g.closed = true
		_ = g.watchdog.Wait() // always "killed"
	}
}
