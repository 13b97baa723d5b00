package retry

import (
	"math"
	"slices"
	"testing"
	"time"

	"dlxbench/scenarios"
)

func TestDrawnWorkHasTheSpreadsQuantiles(t *testing.T) {
	spread := scenarios.Spread{P50: 5 * time.Millisecond, P99: 80 * time.Millisecond}
	// Work is independent of a message's kind, so poison alone has the same spread.
	for name, c := range map[string]struct {
		attempt int64
		poison  float64
	}{"first attempts": {1, 1}, "second attempts": {2, 1}, "poison": {1, 0.25}} {
		var drawn []time.Duration
		var sum time.Duration
		for number := int64(0); len(drawn) < 400_000; number++ {
			if d := SeedOf(1, "shop").Draws(number); d.Poison(c.poison) {
				drawn = append(drawn, d.Work(spread, c.attempt))
				sum += drawn[len(drawn)-1]
			}
		}
		slices.Sort(drawn)
		for what, pair := range map[string][2]time.Duration{
			"p50": {drawn[200_000], spread.P50}, "p99": {drawn[396_000], spread.P99}, "mean": {sum / 400_000, spread.Mean()}, "max": {drawn[399_999], 421 * time.Millisecond},
		} {
			if math.Abs(float64(pair[0])/float64(pair[1])-1) > 0.02 {
				t.Errorf("%s: the %s is %v, want %v", name, what, pair[0], pair[1])
			}
		}
	}
}

func TestWorkDiffersBySeedMessageAndAttempt(t *testing.T) {
	work := func(seed, number, attempt int64) time.Duration {
		return SeedOf(seed, "shop").Draws(number).Work(scenarios.Spread{P50: time.Second, P99: time.Minute}, attempt)
	}
	if first := work(1, 7, 1); slices.Contains([]time.Duration{work(2, 7, 1), work(1, 8, 1), work(1, 7, 2)}, first) {
		t.Errorf("%v is drawn twice", first)
	}
}
