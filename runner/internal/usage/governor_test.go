package usage

import (
	"runtime"
	"testing"
)

func TestThreadsDoubleAtOnceAndHalveOnlyAfterCalm(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	g := governor{threads: 1, most: 6}
	for i, step := range []struct {
		cores       float64
		ticks, want int
	}{
		{0.69, 50, 1}, {0.71, 1, 2}, {1.5, 1, 4}, {3.9, 9, 6}, // never beyond the machine
		{0.1, calmTicks - 1, 6}, {2, 1, 6}, {0.1, calmTicks - 1, 6}, // one busy tick starts the wait again
		{0.1, 1, 3}, {0.1, 5 * calmTicks, 1},
	} {
		for range step.ticks {
			g.fitThreads(step.cores)
		}
		if g.threads != step.want || i > 0 && runtime.GOMAXPROCS(0) != step.want {
			t.Fatalf("step %d: %d threads, and the runtime has %d; want %d", i, g.threads, runtime.GOMAXPROCS(0), step.want)
		}
	}
}
