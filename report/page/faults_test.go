package page

import (
	"slices"
	"testing"

	"dlxbench/result"
)

func TestSharedChartShadesEachDistinctFault(t *testing.T) {
	got := faultMarks([]*result.Run{
		{Faults: []result.Fault{{Do: "broker-kill", Target: "node 1", At: 2, End: new(5.0)}}},
		{Elapsed: 9, Faults: []result.Fault{{Do: "broker-kill", Target: "node 2", At: 2.01, End: new(6.0)}, {Do: "consumer-pause", Target: "workers", At: 7}}},
	})
	if want := []mark{{2, 6, "broker-kill"}, {7, 9, "consumer-pause (workers)"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
