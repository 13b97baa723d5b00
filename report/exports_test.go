package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

func exported(t *testing.T, write func(io.Writer, *result.Result) error, r *result.Result) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestCSVHasOneHeaderAndLeavesTheUnmeasuredEmpty(t *testing.T) {
	got := exported(t, CSV, &result.Result{Runs: []*result.Run{
		{Variant: "=a,b", Series: []result.Sample{{T: 1, Span: 1, Published: 5, Depth: map[string]int64{"q": 0}}}},
		{Variant: "b", Repeat: 2, Series: []result.Sample{{T: 1, Span: 1, Offered: new(2.5), Late: map[string]result.Percentiles{"w": {Count: 2, Min: -0.001, P50: 1, P99: 2, Max: 3}}}}},
	}})
	want := `run,variant,sweep_path,sweep_value,broker,repeat,t,span,offered,published,delivered,processed,failed,poison,blocked,` +
		`latency_count,latency_min,latency_p50,latency_p99,latency_max,depth[q],late_count[w],late_min[w],late_p50[w],late_p99[w],late_max[w]
1,"'=a,b",,,,1,1,1,,5,0,0,0,0,0,,,,,,0,,,,,
2,b,,,,2,1,1,2.5,0,0,0,0,0,0,,,,,,,2,-0.001,1,2,3
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCSVTextIsNeverAFormula(t *testing.T) {
	for text, want := range map[string]string{"+a": "'+a", "-1+2": "'-1+2", "@a": "'@a", "\ta": `\ta`, "\ra": `\ra`, "-1.5": "-1.5", "a=b": "a=b", "": ""} {
		if got := csvText(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownKeepsMarkupAsText(t *testing.T) {
	run := retryingRun()
	run.Variant = "<b>|*a*\n[x](y)"
	run.Findings = []result.Finding{{Code: "poison-loop", Message: "`q` & co"}}
	got := exported(t, Markdown, &result.Result{Scenario: "# s", Description: "    1. item", Runs: []*result.Run{run}})
	for _, want := range []string{"# \\# s\n", "\n1\\. item\n", `| &lt;b&gt;\|\*a\*\\n\[x\](y) |`, "\\`q\\` &amp; co", "| goodput | 990/s |"} {
		if !strings.Contains(got, want) || strings.Contains(got, "<b>") {
			t.Errorf("no %q, or raw markup, in\n%s", want, got)
		}
	}
}

func TestJUnitPassesOnlyWhatPassed(t *testing.T) {
	checked := &result.Run{Variant: "<a>\x01", Complete: true, Checks: []result.Check{
		{Check: "a < 1", Verdict: result.Pass}, {Check: "b", Verdict: result.Fail}, {Check: "c", Verdict: result.Unknown},
	}}
	for want, r := range map[string]*result.Result{
		`<a>\x01 {3 1 1 0}`:  {Runs: []*result.Run{checked}},
		"cut {1 0 1 0}":      {Runs: []*result.Run{{Variant: "cut"}}},
		"later {1 0 1 0}":    {NotPlayed: []string{"later"}},
		"run {1 0 1 0}":      {},
		"searched {1 0 0 0}": {Runs: []*result.Run{checked}, Capacity: []result.Capacity{{Variant: "searched", Rate: new(400.0), Verdict: result.Pass}}},
	} {
		var read junitSuites
		if err := xml.Unmarshal([]byte(exported(t, JUnit, r)), &read); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(read.Suites[0].Name, " ", read.junitCounts); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJUnitDoesNotPassARunThatAPolicyChanged(t *testing.T) {
	run := &result.Run{
		Verdict: result.Unknown, Complete: true, Census: result.Census{Finished: true},
		Checks:   []result.Check{{Check: judge.NothingLost, Value: new(0.0), Verdict: result.Pass}},
		Findings: []result.Finding{{Code: result.PolicyInterference}},
	}
	var out strings.Builder
	if err := JUnit(&out, &result.Result{Runs: []*result.Run{run}}); err != nil {
		t.Fatal(err)
	}
	if want := `<error message="the run was changed by a policy of the broker">`; !strings.Contains(out.String(), want) {
		t.Errorf("%s\nlacks %s", &out, want)
	}
}
