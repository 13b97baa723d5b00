package runner_test

import (
	"math"
	"testing"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Busy adds up the times that handlers were given, not what a clock read, so it is exact on any machine.
func TestEachAttemptTakesItsDrawnWork(t *testing.T) {
	t.Parallel()
	const (
		load = "publishers: {shop: {to: orders, template: '{\"order\": \"${id}\"}', stages: [{for: 2s, rate: 0}, {for: 1s, rate: 40}, {for: 7s, rate: 0}]}}\n"
		work = "queue: orders, work: {p50: 2ms, p99: 30ms}, fail: {transient: 100%}"
	)
	imitated := func(fields string) string {
		return "queues: {orders: {}}\nconsumers: {c: {" + work + ", " + fields + "}}"
	}
	atOnce(t, map[string]string{
		"requeued": imitated("strategy: requeue"),
		"delayed":  imitated("count: 3, prefetch: 1, strategy: {type: delay, delay: 20ms}"),
		"slowed": "faults: [{at: 0s, for: 9s, do: consumer-slow, work: {p50: 2ms, p99: 30ms}}]\nqueues: {orders: {}}\n" +
			"consumers: {c: {queue: orders, fail: {transient: 100%}, strategy: requeue}}",
		"a service": "services: {c: {command: [EXAMPLE], " + work + "}}",
	}, func(t *testing.T, handlers string) {
		run := playService(t, load+handlers)
		var want time.Duration
		for number := range run.Messages.Published {
			draws, spread := retry.SeedOf(1, "shop").Draws(number), scenarios.Spread{P50: 2 * time.Millisecond, P99: 30 * time.Millisecond}
			want += draws.Work(spread, 1) + draws.Work(spread, 2)
		}
		c := run.Consumers[0]
		equal(t, "the ledger", run.Messages, result.Ledger{Published: 40, Processed: 40})
		if worked := c.Busy * float64(c.Handlers) * run.Window; math.Abs(worked/want.Seconds()-1) > 0.001 {
			t.Errorf("%d attempts took %v s, want %v", c.Attempts, worked, want)
		}
	})
}
