//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
	"time"

	"dlxbench/result"
)

// client is a program that can play some of the loads.
type client struct {
	name    string
	plays   func(load) bool
	command func(stage, load) ([]string, error)
	// read takes the work done from the program's output.
	read func(s stage, stdout, stderr []byte) (work, error)
}

type work struct {
	Deliveries int64
	Rate       float64     // deliveries a second
	run        *result.Run // only dlxbench has one
}

var clients = []client{
	{"dlxbench", func(load) bool { return true }, dlxbenchCommand(), readResult},
	{"dlxbench --metrics", isFlatOut, dlxbenchCommand("--metrics", "0"), readResult},
	{"dlxbench --trace", isFlatOut, dlxbenchCommand("--trace", "trace.jsonl"), readResult},
	{"naive", func(l load) bool { return l.strategy == "" }, naiveCommand, readNaive},
	{"omq", omqPlays, omqCommand, readOMQ},
}

func isFlatOut(l load) bool { return l == loads[0] }

func dlxbenchCommand(flags ...string) func(stage, load) ([]string, error) {
	return func(s stage, l load) ([]string, error) {
		return append([]string{s.dlxbench, "run", "bench.yaml", "--url", s.url, "--json"}, flags...),
			os.WriteFile(filepath.Join(s.folder, "bench.yaml"), []byte(l.scenario(s.duration)), 0o600)
	}
}

func readResult(_ stage, stdout, _ []byte) (work, error) {
	var r result.Result
	if err := json.Unmarshal(stdout, &r); err != nil {
		return work{}, err
	}
	return work{r.Runs[0].Deliveries.Count, r.Runs[0].Deliveries.Rate, r.Runs[0]}, nil
}

func naiveCommand(s stage, l load) ([]string, error) {
	self, err := os.Executable()
	return []string{self, "-naive", s.url, "-loads", "^" + regexp.QuoteMeta(l.name) + "$", "-duration", s.duration.String()}, err
}

func readNaive(_ stage, stdout, _ []byte) (w work, err error) {
	err = json.Unmarshal(stdout, &w)
	return w, err
}

// measurement is one run. Its CPU is the whole process's, from start to exit.
type measurement struct {
	work
	cpu    time.Duration
	peakMB float64
	wall   time.Duration
}

func measure(ctx context.Context, s stage, l load, c client) (measurement, error) {
	var err error
	if s.folder, err = os.MkdirTemp(s.folder, "run-"); err != nil {
		return measurement{}, err
	}
	defer os.RemoveAll(s.folder) //nolint:errcheck // a temporary folder
	arguments, err := c.command(s, l)
	if err != nil {
		return measurement{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.duration+15*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	process := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	process.Dir, process.Stdout, process.Stderr = s.folder, &stdout, &stderr
	began := time.Now()
	// dlxbench exits with 1 for a verdict of FAIL, which a poison loop earns.
	if err := process.Run(); err != nil && (arguments[0] != s.dlxbench || process.ProcessState.ExitCode() != 1) {
		return measurement{}, fmt.Errorf("%w\n%s", err, stderr.Bytes())
	}
	wall := time.Since(began)
	done, err := c.read(s, stdout.Bytes(), stderr.Bytes())
	if err == nil && done.Deliveries == 0 && done.run == nil {
		err = fmt.Errorf("it made no deliveries\n%s", stderr.Bytes())
	}
	state := process.ProcessState
	peakMB := float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	if runtime.GOOS == "darwin" { // which counts in bytes
		peakMB /= 1024
	}
	return measurement{done, state.UserTime() + state.SystemTime(), peakMB, wall}, err
}
