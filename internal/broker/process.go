package broker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"
)

// process is a child in a process group of its own.
type process struct {
	cmd       *exec.Cmd
	killGroup func()
	log       logTail
	done      chan struct{}
	err       error // valid once done is closed
}

// startProcess sends the command's output to the log, except a Stdout that is already set.
func startProcess(cmd *exec.Cmd) (p *process, err error) {
	p = &process{cmd: cmd, done: make(chan struct{})}
	cmd.Stderr = &p.log
	if cmd.Stdout == nil {
		cmd.Stdout = &p.log
	}
	// Erlang's erl_child_setup and inet_gethost leave the group, and exit when
	// the VM does. They share its output pipe, so Wait waits for them too.
	cmd.WaitDelay = 5 * time.Second
	if p.killGroup, err = startInGroup(cmd); err != nil {
		return nil, err
	}
	go func() {
		p.err = cmd.Wait()
		close(p.done)
	}()
	return p, nil
}

// runProcess runs a command to its end, or kills it when the context ends.
func runProcess(ctx context.Context, cmd *exec.Cmd) error {
	p, err := startProcess(cmd)
	if err != nil {
		return err
	}
	defer p.kill()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-p.done:
	}
	if p.err != nil {
		return fmt.Errorf("%w: %s", p.err, p.log.cause())
	}
	return nil
}

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// signal reaches the command alone, so that its watchdog stays awake. One that has ended needs none.
func (p *process) signal(sig os.Signal) error {
	if err := p.cmd.Process.Signal(sig); !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return nil
}

// awaitStop is needed since a stop takes hold only once one thread has run to take the signal. The others work on until then.
func (p *process) awaitStop() {
	watched := psutil.Process{Pid: int32(p.cmd.Process.Pid)}
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if status, err := watched.Status(); err != nil || slices.Contains(status, psutil.Stop) {
			return
		}
	}
}

// kill ends the whole group and waits for it.
func (p *process) kill() {
	p.killGroup()
	<-p.done
}
