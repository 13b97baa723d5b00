package process

import (
	"os"
	"os/exec"
	"sync/atomic"
)

// group is only the command itself, since Windows has no signals for groups. It cannot be paused,
// and to terminate it is to kill it.
type group struct {
	leader *os.Process
	closed atomic.Bool
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{leader: cmd.Process}, nil
}

func (g *group) kill()      { _ = g.leader.Kill() }
func (g *group) terminate() { g.kill() }
func (g *group) pause()     {}
func (g *group) resume()    {}
func (g *group) close()     { g.closed.Store(true) }

func (g *group) members() []int32 {
	if g.closed.Load() {
		return nil
	}
	return []int32{int32(g.leader.Pid)}
}
