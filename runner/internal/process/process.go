// Package process runs a user's command with all its children: it starts, signals and measures
// them, reads their output, and sees that none outlives the harness. When to do so, and whether to
// start the command again, is left to the caller.
package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

// Spec says what to run.
type Spec struct {
	// Command is the program and its arguments, which no shell reads. A bare name is looked up in
	// our PATH, and a relative path in Dir.
	Command []string
	// Env holds NAME=VALUE pairs, which overrule what is inherited.
	Env []string
	// Dir is the working directory, or empty for ours.
	Dir string
	// Output, if set, gets each line of stdout and stderr in one Write, with its newline.
	Output io.Writer
	// Line, if set, gets each line without its newline. The slice is valid only during the call.
	Line func([]byte)
}

// Process is a started command. Its methods are safe to call from any goroutine, and after its end.
type Process struct {
	cmd    *exec.Cmd
	group  *group
	output *output
	usage  usage
	exited chan struct{}
}

// Start runs the command in a process group of its own.
func Start(spec Spec) (*Process, error) {
	cmd, err := command(spec)
	if err != nil {
		return nil, err
	}
	// One pipe for both streams keeps their order.
	r, w, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", spec.Command[0], err)
	}
	defer w.Close()
	cmd.Stdout, cmd.Stderr = w, w
	g, err := startGroup(cmd)
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("start %s: %w", spec.Command[0], err)
	}
	p := &Process{cmd: cmd, group: g, output: newOutput(r, spec), exited: make(chan struct{})}
	go p.wait()
	return p, nil
}

func command(spec Spec) (*exec.Cmd, error) {
	if len(spec.Command) == 0 || spec.Command[0] == "" {
		return nil, errors.New("the command is empty")
	}
	program := spec.Command[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		var err error
		if program, err = filepath.Abs(filepath.Join(spec.Dir, program)); err != nil {
			return nil, fmt.Errorf("start %s: %w", spec.Command[0], err)
		}
	}
	cmd := exec.Command(program, spec.Command[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = environment(cmd.Environ(), spec.Env)
	return cmd, nil
}

func (p *Process) wait() {
	var tasks sync.WaitGroup
	ended := make(chan struct{})
	tasks.Go(p.output.copy)
	tasks.Go(func() { p.usage.watch(p.group, ended) })

	_ = p.cmd.Wait() // Status tells how it ended.
	p.group.close()
	close(ended)
	p.output.finish()
	tasks.Wait()
	p.usage.settle(p.cmd.ProcessState)
	close(p.exited)
}

// Exited is closed once the command has ended, the rest of its group is killed, and all output is read.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Status is "running" until Exited is closed, and then "exit status 1", "signal: killed" or the like.
func (p *Process) Status() string {
	select {
	case <-p.exited:
		return p.cmd.ProcessState.String()
	default:
		return "running"
	}
}

// Kill sends SIGKILL to the group, and returns at once.
func (p *Process) Kill() { p.group.kill() }

// Terminate sends SIGTERM to the command and not to its children, as a container runtime does.
func (p *Process) Terminate() { p.group.terminate() }

// Pause freezes the group until resume is called.
func (p *Process) Pause() (resume func()) {
	p.group.pause()
	return sync.OnceFunc(p.group.resume)
}

// Stop terminates the command, kills the group if that takes longer than grace, and waits for Exited.
func (p *Process) Stop(grace time.Duration) {
	p.Terminate()
	p.group.resume() // A paused process cannot handle SIGTERM.
	select {
	case <-p.exited:
	case <-time.After(grace):
		p.Kill()
		<-p.exited
	}
}

// Tail is the last lines of output, made safe to print on a terminal.
func (p *Process) Tail() string { return p.output.tail.String() }

// Usage is the CPU time of the command and its children so far, and the most bytes that they were
// seen to hold together.
func (p *Process) Usage() (cpu time.Duration, maxRSS int64) {
	p.usage.sample(p.group)
	return p.usage.totals()
}
