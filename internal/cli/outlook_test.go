package cli

import (
	"testing"

	"dlxbench/internal/play"
	"dlxbench/result"
	"dlxbench/scenarios"
)

func TestALongRunIsAnnounced(t *testing.T) {
	for scale, want := range map[float64]string{
		0:   "3 runs: about 1h, or up to 1h30m if messages are slow to settle; --time-scale 100 would rehearse it",
		100: "3 runs: about 36s, or up to 54s if messages are slow to settle",
	} {
		file, err := scenarios.Load("wait-queue")
		if err != nil {
			t.Fatal(err)
		}
		plans, err := file.Plans(scenarios.Options{TimeScale: scale})
		var turns []play.Turn
		for _, plan := range plans {
			turns = append(turns, play.Turn{Plan: plan, Heading: &result.Run{TimeScale: scale}})
		}
		if got := outlookOf(turns); got != want || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
