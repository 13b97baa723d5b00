package runner_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
	"dlxbench/runner"
)

// builtExample is examples/go. It lies beside the test binary, in a folder that go test removes.
var builtExample = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(self), "example-service.exe")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", path, "../examples/go").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

func goExample(t testing.TB) string {
	t.Helper()
	brokertest.SkipIfShort(t)
	path, err := builtExample()
	must(t, err)
	return path
}

func managedOptions(t testing.TB) runner.Options {
	t.Helper()
	cluster := brokertest.Managed(t)
	options := optionsAt(t, cluster.URLs())
	var err error
	options.Management, err = runner.ParseManagement(cluster.ManagementURLs()[0], options.Endpoints[0])
	must(t, err)
	return options
}

// keepOutput has a run's services write to a file, and returns what reads it.
func keepOutput(t testing.TB, options *runner.Options) func() string {
	path := filepath.Join(t.TempDir(), "output")
	options.ServiceOutput = func(string) (io.WriteCloser, string, error) {
		file, err := os.Create(path)
		return file, path, err
	}
	return func() string {
		text, err := os.ReadFile(path)
		must(t, err)
		return string(text)
	}
}

// orders is a publisher of 200 messages that the examples can read.
const orders = `
duration: 2s
publishers: {shop: {to: orders, rate: 100, template: '{"order": "${id}"}'}}
`

// withPrograms fills in EXAMPLE and PUPPET.
func withPrograms(t testing.TB, text string) string {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	return strings.NewReplacer("EXAMPLE", fmt.Sprintf("%q", goExample(t)), "PUPPET", fmt.Sprintf("%q, %s", self, puppetArgument)).Replace(text)
}

func playService(t testing.TB, text string) *result.Run {
	t.Helper()
	return playWith(t.Context(), t, plan(t, withPrograms(t, text)), managedOptions(t))
}

// atOnce runs a subtest for each case. They mostly wait, and t.Parallel would allow only one for each core.
func atOnce[C any](t *testing.T, cases map[string]C, test func(*testing.T, C)) {
	var runs sync.WaitGroup
	defer runs.Wait()
	for name, c := range cases {
		runs.Go(func() { t.Run(name, func(t *testing.T) { test(t, c) }) })
	}
}

// parksOnlyPoison checks the ledger of a sound service, which may have done some work twice.
func parksOnlyPoison(t testing.TB, run *result.Run) {
	t.Helper()
	m, poison := run.Messages, run.Poison.Messages
	equal(t, "the ledger", m, result.Ledger{Published: m.Published, Processed: m.Published - poison, Parked: poison, Duplicates: m.Duplicates})
	if poison == 0 || m.Processed == 0 || verdict(run) != result.Pass {
		t.Errorf("%d are poison, and the verdict is %s, with %+v", poison, verdict(run), run.Findings)
	}
}
