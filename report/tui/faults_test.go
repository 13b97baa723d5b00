package tui

import (
	"strings"
	"testing"

	"dlxbench/result"
)

func TestHeaderNamesOnlyTheActiveFault(t *testing.T) {
	b := busy("orders", 40, 0)
	e := b.current()
	e.totals.Faults = []result.Fault{{Do: "memory-alarm", At: 1, End: new(2.0)}, {Do: "broker-kill", Target: "node 2", At: 4}}
	header, _, _ := strings.Cut(uncoloured(b, 160, 40), "\n")
	if !strings.Contains(header, "broker-kill (node 2)") || strings.Contains(header, "memory-alarm") {
		t.Errorf("the header is %q", header)
	}
	for end, want := range map[float64]bool{1: false, 1.25: true, 3: false, 9: true} {
		if got := e.disturbed(result.Sample{T: end, Span: 0.25}); got != want {
			t.Errorf("the sample at %gs: shaded is %t", end, got)
		}
	}
}
