//go:build unix

package process

import (
	"os"
	"os/exec"
	"slices"
	"syscall"

	"dlxbench/internal/procgroup"

	ps "github.com/shirou/gopsutil/v4/process"
)

// group is the user's command with all that it starts.
type group struct {
	*procgroup.Group
	leader *os.Process
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	started, err := procgroup.Start(cmd)
	if err != nil {
		return nil, err
	}
	return &group{started, cmd.Process}, nil
}

// signalAll also reaches a command that has moved to another group, as an init such as tini may.
func (g *group) signalAll(signal syscall.Signal) {
	g.Signal(signal)
	_ = g.leader.Signal(signal)
}

func (g *group) kill()      { g.signalAll(syscall.SIGKILL) }
func (g *group) pause()     { g.signalAll(syscall.SIGSTOP) }
func (g *group) resume()    { g.signalAll(syscall.SIGCONT) }
func (g *group) terminate() { _ = g.leader.Signal(syscall.SIGTERM) }
func (g *group) close()     { g.Close() }

// members lists the group without its watchdog, at one system call for each process on the machine.
func (g *group) members() []int32 {
	pids, _ := ps.Pids()
	pids = slices.DeleteFunc(pids, func(pid int32) bool {
		id, err := syscall.Getpgid(int(pid))
		return err != nil || id != g.ID() || int(pid) == g.ID()
	})
	if g.Closed() {
		return nil
	}
	return pids
}
