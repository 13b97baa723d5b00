//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
)

func TestSaturationBlamesOnlyTheHarness(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Own(t, broker.Options{})
	// starved runs the real binary while hold takes the CPU from someone, for two thirds of the time.
	starved := func(hold func(harness *os.Process, on bool) error) *result.Run {
		out := filepath.Join(t.TempDir(), "out")
		run := exec.CommandContext(t.Context(), "dlxbench", "run", "requeue-vs-dlx", "--variant", "dlx", "--url", cluster.URLs()[0], "--out", out,
			"--set", "duration=4s", "--set", "publishers.shop.rate=100")
		noError(t, run.Start())
		ended := make(chan error, 1)
		go func() { ended <- run.Wait() }()
		for len(ended) == 0 {
			_ = hold(run.Process, true) // it fails only once the run is over
			time.Sleep(100 * time.Millisecond)
			_ = hold(run.Process, false)
			time.Sleep(50 * time.Millisecond)
		}
		<-ended // its verdict may be any
		r, err := result.Read(filepath.Join(out, "result.json"))
		noError(t, err)
		return r.Runs[0]
	}

	ours := starved(func(harness *os.Process, on bool) error {
		return harness.Signal(map[bool]os.Signal{true: syscall.SIGSTOP, false: syscall.SIGCONT}[on])
	})
	if !ours.Harness.Saturated || !ours.Has(result.HarnessSaturated) {
		t.Errorf("a starved harness reports a delay of %v s", ours.Harness.OwnDelay())
	}
	theirs := starved(func(_ *os.Process, on bool) error {
		return map[bool]func(int) error{true: cluster.Freeze, false: cluster.Thaw}[on](1)
	})
	if theirs.Latency.P99 < 0.05 || theirs.Harness.WakeLag.P50 > theirs.Latency.P50/2 {
		t.Errorf("a starved broker gave a p99 of %v s, of which the harness claims %v s", theirs.Latency.P99, theirs.Harness.OwnDelay())
	}
}
