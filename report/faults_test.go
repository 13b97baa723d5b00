package report

import (
	"strings"
	"testing"

	"dlxbench/result"
)

func TestSummaryGivesTheWorstOfRepeatedFaults(t *testing.T) {
	crashed, killed := starvedRun(), retryingRun()
	crashed.Variant, killed.Variant = "a", "b"
	crashed.Messages.Duplicates = 7
	crashed.Faults = []result.Fault{
		{Do: "consumer-crash", At: 2, End: new(2.5), Recovery: new(1.25), Late: &result.Dist{Count: 1, P99: 0.4}},
		{Do: "consumer-crash", At: 5, End: new(6.0), Recovery: new(0.25)},
	}
	killed.Faults = []result.Fault{{Do: "broker-kill", Target: "node 2", At: 3, End: new(9.0)}}
	killed.Publish.Blocked = 4
	mustSay(t, strings.Join(strings.Fields(summary(t, crashed, killed)), " "),
		"recovery from consumer-crash recovery from broker-kill duplicates", "1.25 s - 7", "- never 0", "publishers 0 ms 4 s",
		"Fault: consumer-crash times 2 - first at 2 s - worst length 1 s - worst recovery 1.25 s - worst late p99 across it 400 ms -",
		"Fault: broker-kill target - node 2 at - 3 s length - 6 s recovery - never")
}

func TestRunCutShortDoesNotSayNever(t *testing.T) {
	if got := slowestRecovery(&result.Run{}, []result.Fault{{Do: "broker-kill"}}).Text; got != NotMeasured {
		t.Errorf("got %q", got)
	}
}

func TestProgressAnnouncesEachFaultOnce(t *testing.T) {
	var out strings.Builder
	lines := NewProgressLines(&out, "a")
	for _, end := range []*float64{nil, nil, new(5.0), new(5.0)} {
		lines.Observe(result.Progress{Phase: result.Publishing, Run: &result.Run{Faults: []result.Fault{{Do: "broker-kill", Target: "node 1", At: 2, End: end}}}})
	}
	if want := "a: publishing\na:   2s  broker-kill (node 1) begins\na:   5s  broker-kill (node 1) ends after 3 s\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
