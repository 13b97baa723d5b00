package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

func firstScreen(t *testing.T, r *result.Result, width int) string {
	t.Helper()
	text := exported(t, func(w io.Writer, r *result.Result) error { return Summary(w, r, width) }, r)
	if lines := strings.Count(text, "\n"); lines > summaryLines {
		t.Errorf("%d lines:\n%s", lines, text)
	}
	for line := range strings.Lines(text) {
		if runewidth.StringWidth(line) > width {
			t.Errorf("wider than %d: %q", width, line)
		}
	}
	return text
}

func parking(good, poison int64) func(*result.Run) {
	return func(r *result.Run) {
		r.Good.Ledger = result.Ledger{Published: 1000, Processed: 1000 - good, Parked: good}
		r.Poison.Ledger = &result.Ledger{Published: poison, Parked: poison}
		r.Messages = result.Ledger{Published: 1000 + poison, Processed: 1000 - good, Parked: good + poison}
		r.Queues = map[string]*result.Queue{"dlq": {Role: result.RoleDead, Growth: new(10.0), Fit: &result.Fit{To: 10}}}
		r.Findings = judge.Findings(r)
	}
}

func TestTheFirstScreenKeepsTheWorstOfManyRuns(t *testing.T) {
	r := &result.Result{Scenario: strings.Repeat("long name ", 300), TimeScale: 10}
	for i := range int64(60) {
		r.Runs = append(r.Runs, judged(fmt.Sprint("v", i), parking(i, 12)))
	}
	r.Runs = append(r.Runs, judged("last", parking(0, 12), losing))
	for _, width := range []int{60, 80, 100} {
		mustSay(t, firstScreen(t, r, width), "FAIL: last lost 5", "last fail 5 0", "v59 pass 0 59 parked", "more rows")
	}
}

func TestFoldingNeverHidesParkedGoodMessagesBehindPoison(t *testing.T) {
	r := &result.Result{Runs: []*result.Run{judged("a", parking(0, 12)), judged("b", parking(5, 12)), judged("c", parking(760, 12))}}
	text := strings.Join(strings.Fields(firstScreen(t, r, 100)), " ")
	good := strings.Index(text, "dlq-growing (c, and 1 more like it): The run parked 760 good messages")
	if poison := strings.Index(text, "dlq-growing (a): The run parked 12 poison messages and no good one"); good < 0 || poison < good {
		t.Errorf("got %s", text)
	}
}

func TestEachRecoveryNamesItsFault(t *testing.T) {
	run := judged("a")
	run.Faults = []result.Fault{{Do: "consumer-pause", Recovery: new(17.0)}, {Do: "broker-restart", Recovery: new(4.0)}}
	r := &result.Result{Runs: []*result.Run{run}}
	mustSay(t, exported(t, Markdown, r), "| recovery from consumer-pause | recovery from broker-restart |", "| 17 s | 4 s |")
	run.Faults = append(run.Faults, result.Fault{Do: "network-stall", Recovery: new(1.0)}, result.Fault{Do: "exec", Recovery: new(2.0)})
	mustSay(t, exported(t, Markdown, r), "| slowest recovery |", "| 17 s (consumer-pause) |")
}

func TestASweepSaysWhereEachVariantHolds(t *testing.T) {
	for outcomes, want := range map[string]string{
		"ppf": "a holds up to 2: at retries=3 it lost 5 of 100 messages.",
		"fpp": "a holds from 2 up: at retries=1 it lost 5 of 100 messages.",
		"pfp": "a holds only at 1, 3: at retries=2 it lost 5 of 100 messages.",
		"fff": "a holds at no value tried: at retries=1 it lost 5 of 100 messages.",
		"ppp": "a holds at every value tried.",
	} {
		r := &result.Result{}
		for i, outcome := range outcomes {
			run := judged("a")
			if run.Sweep = (&result.Sweep{Path: "c.retries", Value: fmt.Sprint(i + 1), Number: new(float64(i + 1))}); outcome == 'f' {
				losing(run)
			}
			r.Runs = append([]*result.Run{run}, r.Runs...) // typed from the highest down
		}
		mustSay(t, firstScreen(t, r, 100), want)
	}
}

func TestScaledTimesAreAlsoGivenAsWritten(t *testing.T) {
	run := retryingRun()
	run.Scaled = []result.ScaledTime{{Written: 1000, Played: 10}, {Written: 100, Played: 1}, {Written: 300, Played: 3}, {Written: 11, Played: 0.11}}
	run.Faults = []result.Fault{{Do: "dependency-outage", At: 3.002, End: new(3.113)}}
	run.Queues["orders.retry"] = &result.Queue{}
	mustSay(t, exported(t, Details, &result.Result{TimeScale: 100, Runs: []*result.Run{run}}),
		"divided by 100, which plays 16m40s as 10s and 1m40s as 1s.", "nominal 1 s nominal, as written 1m40s", "at, as written 5m length 111 ms length, as written 11s")
}

func TestALongCardFitsAndKeepsEveryDefect(t *testing.T) {
	audit := &result.Audit{Service: "w", Queue: "q"}
	for i := range 12 {
		trial := result.Trial{Name: fmt.Sprint("trial-", i), Verdict: result.Pass, Says: strings.Repeat("all is well ", 12)}
		if i >= 8 {
			trial.Verdict = result.Fail
			trial.Defects = []result.Defect{{Finding: result.Finding{Code: fmt.Sprint("code-", i), Verdict: result.Fail, Message: strings.Repeat("it broke ", 20)}, Frames: []string{"one", "two", "three"}}}
		}
		audit.Trials = append(audit.Trials, trial)
	}
	mustSay(t, firstScreen(t, &result.Result{Audit: audit}, 80), "[fail] code-8", "[fail] code-11", "PASS 8 trials trial-0,", "--details")
}

func TestColumnsThatDoNotFitAreNamed(t *testing.T) {
	titles := []string{"verdict", "recovery from consumer-pause", "broker CPU a message", "goodput", "rank"}
	for width, want := range map[int]string{
		100: "",
		56:  "No room for goodput and rank.",
		45:  "No room for broker CPU a message and 2 more.",
		30:  "No room for 4 more columns.",
	} {
		var columns []Row
		for _, title := range titles {
			columns = append(columns, row(title, slices.Repeat([]*string{new("1234567890")}, 9), func(s *string) string { return *s }))
		}
		lines, rowsLeft := leadLines(turned(slices.Repeat([]string{"variant"}, 9), columns...), width, 8)
		last := lines[len(lines)-1]
		if shown := strings.Count(strings.Join(lines, ""), "variant"); len(lines) != 8 || shown+rowsLeft != 9 || want != last && (want != "" || strings.HasPrefix(last, "No room")) {
			t.Errorf("at %d, with %d rows left:\n%s", width, rowsLeft, strings.Join(lines, "\n"))
		}
	}
}

func TestTheBrokersCostSaysWhichRunsItIsOf(t *testing.T) {
	light, heavy := judged("a"), judged("b")
	light.Broker.MaxMemory, heavy.Broker.MaxMemory = new(int64(1e6)), new(int64(9e6))
	light.Sweep = &result.Sweep{Number: new(100.0)}
	runs := []*result.Run{light, heavy}
	for want, r := range map[string]*result.Result{
		"The broker's peak cost was 9 MB of memory.":                           {Runs: runs},
		"With the first candidate, the broker's peak cost was 1 MB of memory.": {Runs: runs, Tune: &result.Tune{}, Ranking: []result.Rank{{Variant: "a"}}},
		"At capacity, the broker's peak cost was 1 MB of memory.":              {Runs: runs, Capacity: []result.Capacity{{Variant: "a", Rate: new(100.0)}}},
	} {
		if got := costNote(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
