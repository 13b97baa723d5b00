package runner_test

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"dlxbench/result"
)

var soak = flag.Duration("soak", 12*time.Second, "how long the soak test publishes")

// Not parallel, since it reads the whole process's heap and goroutines.
func TestSoakKeepsMemoryAndGoroutinesFlat(t *testing.T) {
	const rate = 500
	var heap, goroutines []int
	options, samples := sharedOptions(t), 0
	options.Observe = func(p result.Progress) {
		if samples++; p.Phase == result.Publishing && p.Sample != nil && samples%max(int(*soak/time.Minute), 1) == 0 {
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			heap, goroutines = append(heap, int(memory.HeapAlloc)), append(goroutines, runtime.NumGoroutine())
		}
	}
	every := min(*soak/6, 20*time.Second)
	run := playWith(t.Context(), t, plan(t, fmt.Sprintf(`
duration: %v
queues: {q: {}}
publishers: {p: {to: q, rate: %d}}
consumers: {c: {queue: q, count: 4, fail: {poison: 1%%, transient: 20%%, times: 2}, strategy: {type: ladder, delays: [50ms, 200ms]}}}
faults:
  - {at: 0.5s, every: %[3]v, do: consumer-crash}
  - {at: 1s, every: %[3]v, do: connection-cut}
  - {at: 1.3s, every: %[3]v, for: 100ms, do: network-stall}
  - {at: 1.6s, every: %[3]v, for: 100ms, do: dependency-outage}`, *soak, rate, every)), options)

	// Medians of the second and the last quarter, since a fault may be under way at any one sample.
	growth := func(what string, values []int) int {
		quarter := len(values) / 4
		early := slices.Sorted(slices.Values(values[quarter : 2*quarter]))[quarter/2]
		late := slices.Sorted(slices.Values(values[len(values)-quarter:]))[quarter/2]
		t.Logf("%s: %d, then %d", what, early, late)
		return late - early
	}
	ledger := 4 * int(run.Messages.Published) / 2
	if grown := growth("live heap", heap); grown > ledger+1<<20 {
		t.Errorf("the heap grew by %d bytes, and the ledger by %d", grown, ledger)
	}
	if grown := growth("goroutines", goroutines); grown > 10 {
		t.Errorf("goroutines grew by %d", grown)
	}
	t.Logf("%d faults: %+v", len(run.Faults), run.Messages)
	equal(t, "lost", run.Messages.Lost, 0)
}
