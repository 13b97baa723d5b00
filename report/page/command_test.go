package page_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/cli"
)

// asCommand makes the test binary dlxbench itself.
const asCommand = "DLXBENCH_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(cli.Main(os.Args))
	}
	os.Exit(brokertest.Main(m))
}

const twoVariants = `
name: hovered
duration: 2s
drain: 3s
queues: {orders: {}}
publishers: {p: {to: orders, rate: 200}}
consumers: {c: {queue: orders, prefetch: 5, work: 1ms, fail: {poison: 10%}}}
variants:
  dlx: {consumers: {c: {strategy: dlx}}}
  delay: {consumers: {c: {strategy: {type: delay, delay: 100ms, retries: 2}}}}
`

// storedRun is read from result.json without package result, so that the page is held to the file itself.
type storedRun struct {
	Variant  string
	Latency  storedDist
	Attempts []struct{ To, Messages float64 }
	Series   []storedSample
}

type storedDist struct{ Count, P99 float64 }

type storedSample struct {
	T, Span, Processed, Failed float64
	Latency                    *storedDist
	Late                       map[string]storedDist
	Depth                      map[string]float64
}

// playCommand returns the runs of the result.json that the command wrote, and the path of its report.html.
func playCommand(t *testing.T) ([]storedRun, string) {
	url, dir := brokertest.Shared(t).URLs()[0], t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "hovered.yaml"), []byte(twoVariants), 0o600))
	self, err := os.Executable()
	must(t, err)
	command := exec.CommandContext(t.Context(), self, "run", "hovered.yaml", "--url", url, "--out", "out")
	command.Dir, command.Env = dir, append(os.Environ(), asCommand+"=1")
	// A busy machine may fail the run, which still has its figures.
	if output, err := command.CombinedOutput(); err != nil && command.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v\n%s", err, output)
	}
	data, err := os.ReadFile(filepath.Join(dir, "out", "result.json"))
	must(t, err)
	var stored struct{ Runs []storedRun }
	must(t, json.Unmarshal(data, &stored))
	if len(stored.Runs) != 2 {
		t.Fatalf("%d runs", len(stored.Runs))
	}
	return stored.Runs, filepath.Join(dir, "out", "report.html")
}

// moments are a run's samples by the quarter second at which a chart has them. A busy
// machine may take one too soon after another, and the chart then has no point for it.
func (run storedRun) moments() map[float64]storedSample {
	moments := map[float64]storedSample{}
	for i, s := range slices.Backward(run.Series) {
		if s.Span >= 0.1 || i == 0 && s.Span > 0 {
			moments[math.Round(s.T*4)/4] = s
		}
	}
	return moments
}

// valueAt hovers, and returns what the legend gives for one line.
func (c shownChart) valueAt(x float64, line string) string {
	c.hover(x)
	i := slices.Index(c.texts(".name"), line)
	if i < 0 {
		c.t.Fatalf("%s has no line %q", c.element, line)
	}
	return c.texts(".value")[i]
}

// wantRounded allows for three significant digits, and for times that end at the microsecond.
func (c shownChart) wantRounded(x float64, line string, want float64) {
	c.t.Helper()
	if got := c.valueAt(x, line); !(math.Abs(parse(got)-want) <= 0.0051*math.Abs(want)+1e-6) {
		c.t.Errorf("%s: %s at %v reads %q, and the file has %v", c.element, line, x, got, want)
	}
}

func (c shownChart) wantCount(x float64, line string, want float64) {
	c.t.Helper()
	if got := c.valueAt(x, line); parse(got) != want {
		c.t.Errorf("%s: %s at %v reads %q, and the file has %v", c.element, line, x, got, want)
	}
}

func TestHoveredValuesAreThoseOfResultJSON(t *testing.T) {
	runs, path := playCommand(t)
	page := openFile(newBrowser(t), t, path, 1300, true)
	for _, run := range runs {
		name, moments := run.Variant, run.moments()
		if len(moments) == 0 || len(run.Attempts) == 0 || run.Latency.Count == 0 {
			t.Fatalf("%s measured nothing", name)
		}
		attempts, latency := chartOf(page, "poison", name), chartOf(page, "poison", "Healthy latency over time, p99")
		for x, s := range moments {
			attempts.wantRounded(x, "useful", s.Processed/s.Span)
			attempts.wantRounded(x, "wasted", s.Failed/s.Span)
			wantTexts(t, attempts.texts(".at"), fmt.Sprint(x, " s"))
			if s.Latency != nil {
				latency.wantRounded(x, name, s.Latency.P99)
			} else if got := latency.valueAt(x, name); got != "" {
				t.Errorf("the latency of %s at %v reads %q, and the file has none", name, x, got)
			}
			for _, late := range s.Late { // of the one wait queue
				chartOf(page, "delays", "Lateness over time, p99").wantRounded(x, name, late.P99)
			}
			for queue, depth := range s.Depth {
				// A queue that was always empty has no chart.
				if c := chartOf(page, "depths", queue); depth > 0 || read[bool](page, "!!"+c.element) {
					c.wantCount(x, name, depth)
				}
			}
		}
		// The first bar is of messages that took one attempt.
		if first := run.Attempts[0]; first.To == 1 {
			chartOf(page, "poison", "Attempts a message").wantCount(0, name, first.Messages)
		}
	}
}
