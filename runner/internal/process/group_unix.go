//go:build unix

package process

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	ps "github.com/shirou/gopsutil/v4/process"
)

// watchdogScript kills its own group when its stdin closes, which happens however the harness dies.
// It ignores the signals that a service may send to its group, and says when it does.
const watchdogScript = `trap '' HUP INT QUIT TERM USR1 USR2; echo; read -r _; kill -s KILL 0`

// group is a process group that has the watchdog's pid as its id. The system cannot reuse that id
// until close reaps the watchdog, and nothing is sent to it afterwards.
type group struct {
	watchdog *exec.Cmd
	id       int
	leader   *os.Process // the user's command

	mu     sync.Mutex
	closed bool
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	watchdog, err := startWatchdog()
	if err != nil {
		return nil, fmt.Errorf("watchdog: %w", err)
	}
	g := &group{watchdog: watchdog, id: watchdog.Process.Pid}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := cmd.Start(); err != nil {
		g.close()
		return nil, err
	}
	g.leader = cmd.Process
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

func (g *group) signal(pid int, signal syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		_ = syscall.Kill(pid, signal)
	}
}

// signalAll also reaches a command that has moved to another group, as an init such as tini may.
func (g *group) signalAll(signal syscall.Signal) {
	g.signal(-g.id, signal)
	_ = g.leader.Signal(signal)
}

func (g *group) kill()      { g.signalAll(syscall.SIGKILL) }
func (g *group) resume()    { g.signalAll(syscall.SIGCONT) }
func (g *group) terminate() { _ = g.leader.Signal(syscall.SIGTERM) }

func (g *group) pause() {
	g.signalAll(syscall.SIGSTOP)
	g.signal(g.id, syscall.SIGCONT) // The watchdog must stay awake.
}

// close kills what is left, and gives up the group's id.
func (g *group) close() {
	g.mu.Lock()
	_ = syscall.Kill(-g.id, syscall.SIGKILL)
	g.closed = true
	g.mu.Unlock()
	_ = g.watchdog.Wait()
}

// members lists the group without its watchdog, at one system call for each process on the machine.
func (g *group) members() []int32 {
	pids, _ := ps.Pids()
	pids = slices.DeleteFunc(pids, func(pid int32) bool {
		id, err := syscall.Getpgid(int(pid))
		return err != nil || id != g.id || int(pid) == g.id
	})
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil
	}
	return pids
}
