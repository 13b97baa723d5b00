package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

func starvedRun() *result.Run {
	return &result.Run{
		Variant: "requeue", Complete: true, Window: 10, Census: result.Census{Finished: true},
		Messages:   result.Ledger{Published: 10000, Processed: 2000, Pending: 8000},
		Publish:    result.Publish{TargetRate: new(1000.0), Rate: 1000},
		Deliveries: result.Deliveries{Count: 40000, Failed: 38000, Goodput: 200},
		Latency:    &result.Latency{Dist: result.Dist{Count: 9900, P50: 0.5, P99: 9, Max: 9.5}, Unfinished: 7900, Youngest: new(1.0)},
		Poison:     result.Poison{Messages: 100, Deliveries: 38000, Rate: 3800, Share: new(0.95), MaxAttempts: 2100},
	}
}

func retryingRun() *result.Run {
	return &result.Run{
		Variant: "delay", Complete: true, Window: 10, Census: result.Census{Finished: true},
		Messages:   result.Ledger{Published: 10000, Processed: 9900, Parked: 100},
		Publish:    result.Publish{TargetRate: new(1000.0), Rate: 1000},
		Deliveries: result.Deliveries{Goodput: 990},
		Latency:    &result.Latency{Dist: result.Dist{Count: 9900, P50: 0.002, P99: 0.008, Max: 0.02}},
		Poison:     result.Poison{Messages: 100, Deliveries: 400, Rate: 40, Share: new(0.0388), MaxAttempts: 4},
		Delays:     map[string]*result.Delay{"orders.retry": delayLateBy(0.006)},
		Queues: map[string]*result.Queue{
			"orders.dlq": {Role: result.RoleDead, Depth: new(int64(100)), Growth: new(10.0), Reasons: map[string]int64{"republished": 100}},
		},
	}
}

func delayLateBy(p99 float64) *result.Delay {
	return &result.Delay{
		Nominal: &result.Dist{Count: 300, Min: 1, Max: 1},
		Actual:  &result.Dist{Count: 300, P50: 1.002},
		Late:    &result.Dist{Count: 300, P50: 0.002, P99: p99, Max: 2 * p99},
		Early:   3,
	}
}

func summary(t *testing.T, runs ...*result.Run) string {
	t.Helper()
	for _, run := range runs {
		judge.Run(run)
	}
	var out strings.Builder
	if err := Details(&out, &result.Result{Scenario: "orders", Runs: runs}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// mustSay looks for each phrase whatever the spacing and line breaks.
func mustSay(t *testing.T, text string, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if !strings.Contains(flat, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func TestSummarySetsVariantsSideBySide(t *testing.T) {
	mustSay(t, summary(t, starvedRun(), retryingRun()),
		"PASS: every check holds, and no message was lost.",
		"requeue delay Throughput goodput 200/s 990/s",
		"p50 500 ms 2 ms p99 ≥ 9 s 8 ms max ≥ 9.5 s 20 ms starved 7,900 0",
		"deliveries 3,800/s 40/s share of all deliveries 95% 3.88% max attempts 2,100 4",
		"nominal - 1 s actual p50 - 1.002 s late p50 - 2 ms late p99 - 6 ms late max - 12 ms backlog part, p50 - -",
		"early - 3",
		"depth at the end - 100 growth - +10/s reason: republished - 100",
		"processed 2,000 9,900 parked 0 100 pending 8,000 0",
	)
}

func TestMissedRateComesBeforeTheVerdict(t *testing.T) {
	run := retryingRun()
	run.Publish.Rate, run.Messages.Lost = 700, 5
	text := summary(t, starvedRun(), run)
	if !strings.HasPrefix(text, "RATE NOT REACHED: delay published 700/s of 1,000/s.") {
		t.Errorf("starts otherwise:\n%s", text)
	}
	mustSay(t, text, "FAIL: delay lost 5 of 10,000 messages.", "Findings [fail] messages-lost (delay):", "[unknown] rate-not-reached (delay):")
}

func TestRunWithoutMeasurementsShowsNoFigures(t *testing.T) {
	text := summary(t, &result.Run{Stopped: "interrupted"})
	mustSay(t, text, "UNKNOWN: run stopped early (interrupted).", "parked - pending -", "lost -")
	if figure := regexp.MustCompile(`NaN|/s|\bms\b|%`).FindString(text); figure != "" {
		t.Errorf("%q in:\n%s", figure, text)
	}
}

func TestLargeResultStaysNarrowAndKeepsTheWorstQueues(t *testing.T) {
	var runs []*result.Run
	for v := range 12 {
		run := retryingRun()
		run.Variant = fmt.Sprintf("%s\x1b[2J-%d.", strings.Repeat("試", 3*v), v)
		for q := range 300 {
			run.Delays[fmt.Sprintf("wait.%d", q)] = delayLateBy(float64(q) / 1000)
		}
		runs = append(runs, run)
	}
	text := summary(t, runs...)
	for line := range strings.Lines(text) {
		if runewidth.StringWidth(line) > 100 || strings.Contains(line, "\x1b") {
			t.Errorf("too wide or not plain: %q", line)
		}
	}
	for v := range 12 {
		mustSay(t, text, fmt.Sprintf(`\x1b[2J-%d.`, v))
	}
	mustSay(t, text, "Delay in wait.299", "Delay in wait.294", "the 6 latest of 301 such queues")
	if strings.Contains(text, "wait.293") {
		t.Error("more than six wait queues are shown")
	}
}
