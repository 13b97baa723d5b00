package report

import (
	"io"
	"slices"
	"strings"
	"testing"

	"dlxbench/result"
)

func auditedResult() *result.Result {
	early := result.Defect{
		Finding: result.Finding{Code: result.AckBeforeDone, Verdict: result.Fail, Message: "Ack <b>last</b>."},
		Frames:  []string{"deliver", "- ack"},
	}
	return &result.Result{Scenario: "orders", Runs: []*result.Run{retryingRun(), starvedRun()}, Audit: &result.Audit{
		Service: "worker", Queue: "q", Behaviour: []string{"3 attempts", "then q.dlq"},
		Trials: []result.Trial{
			{Name: "healthy", Verdict: result.Pass, Says: "990/s", Defects: []result.Defect{{Finding: result.Finding{Code: result.UnlimitedPrefetch, Message: "Set one."}}}},
			{Name: "crash", Verdict: result.Fail, Says: "1 lost", Defects: []result.Defect{early}},
			{Name: "stop", Verdict: result.Fail, Says: "2 lost", Defects: []result.Defect{early, early}},
			{Name: "outage", Verdict: result.Unknown, Says: "needs 5m"},
			{Name: "restart", Says: "add a broker"},
		},
	}}
}

func renderedBy(t *testing.T, render func(io.Writer, *result.Result) error, r *result.Result) string {
	t.Helper()
	var out strings.Builder
	if err := render(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheCardReplacesTheSummary(t *testing.T) {
	const want = `FAIL: audit of worker on queue q: of 5 trials, 2 failed, 1 unknown, 1 passed and 1 not tested.
What it does: 3 attempts; then q.dlq.

PASS        healthy  990/s
    [note] unlimited-prefetch: Set one.
FAIL        crash    1 lost
    [fail] ack-before-done: Ack <b>last</b>.
        1. deliver
        2. - ack
FAIL        stop     2 lost
    [fail] ack-before-done: as under crash.
UNKNOWN     outage   needs 5m
not tested  restart  add a broker

orders
`
	if got := renderedBy(t, Details, auditedResult()); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestTheCardInMarkdownAndJUnit(t *testing.T) {
	untested := &result.Result{Audit: &result.Audit{Trials: []result.Trial{{Name: "stop"}}}}
	for got, wants := range map[string][]string{
		renderedBy(t, Markdown, auditedResult()): {
			"- **FAIL** crash: 1 lost\n  - **\\[fail\\] ack-before-done**: Ack &lt;b&gt;last&lt;/b&gt;.\n    1. deliver\n    2. \\- ack\n",
			"- **not tested** restart: add a broker\n",
		},
		renderedBy(t, JUnit, auditedResult()): {
			`<testsuites name="orders" tests="5" failures="2" errors="1" skipped="1">`, `<skipped message="add a broker">`,
			`<failure message="2 lost">[fail] ack-before-done: Ack &lt;b&gt;`, `<error message="needs 5m">`, "[note] unlimited-prefetch", "3 attempts; then q.dlq",
		},
		renderedBy(t, JUnit, untested): {`tests="2" failures="0" errors="1" skipped="1"`},
	} {
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("no %q in\n%s", want, got)
			}
		}
	}
}

func TestALongStoryKeepsItsStartAndItsEnd(t *testing.T) {
	for n, want := range map[int]string{
		8:  "1. f 2. f 3. f 4. f 5. f 6. f 7. f 8. f",
		20: "1. f 2. f … 13 more 16. f 17. f 18. f 19. f 20. f",
	} {
		var out strings.Builder
		writeFrames(&out, tableWidth, slices.Repeat([]string{"f"}, n))
		if got := strings.Join(strings.Fields(out.String()), " "); got != want {
			t.Errorf("%d frames: got %s", n, got)
		}
	}
}
