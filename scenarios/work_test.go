package scenarios

import (
	"strings"
	"testing"
	"time"
)

const spreadOrders = orders + "    work:\n      p50: 5ms\n      p99: 80ms\n"

func TestASpreadIsReadSetAndWritten(t *testing.T) {
	const ms = time.Millisecond
	plan := mustPlan(t, spreadOrders)
	c := plan.Consumers[0]
	equal(t, c.Spread, Spread{5 * ms, 80 * ms})
	equal(t, c.Work.Round(10*time.Microsecond), 10160*time.Microsecond)
	equal(t, c.Spread.Quantile(1).Round(ms), 421*ms)
	equal(t, strings.Contains(plan.YAML(), "work: {p50: 5ms, p99: 80ms}"), true)

	equal(t, mustPlan(t, spreadOrders, "consumers.workers.work.p99=1s").Consumers[0].Spread, Spread{5 * ms, time.Second})
	equal(t, mustPlan(t, spreadOrders, "consumers.workers.work.p99=5ms").Consumers[0].Work, 5*ms)
	equal(t, mustPlan(t, spreadOrders, "consumers.workers.work=1ms"), mustPlan(t, orders+"    work: 1ms"))
	equal(t, mustPlan(t, orders+"    work: 1ms", "consumers.workers.work={p50: 5ms, p99: 80ms}"), plan)

	slowed := mustPlan(t, orders+"faults: [{at: 1s, for: 1s, do: consumer-slow, work: {p50: 5ms, p99: 80ms}}]")
	equal(t, mustPlan(t, slowed.YAML()).Faults[0].Spread, c.Spread)

	served := mustPlan(t, orders+"services: {s: {listen: '127.0.0.1:5673', queue: other, work: {p50: 5ms, p99: 80ms}}}")
	equal(t, mustPlan(t, served.YAML()).Services[0].Spread, c.Spread)
	equal(t, served.Services[0].Work, c.Work)
}

func TestAWrongSpreadIsExplained(t *testing.T) {
	for work, want := range map[string]string{
		"{p50: 5ms, p99: 1ms}": "orders.yaml:10: work: p99 of 1ms is below p50 of 5ms; write a p99 of at least 5ms",
		"{p50: 5ms, p99: 6s}":  "orders.yaml:10: work: p99 of 6s is more than 1000 times p50; write a p99 of at most 5s",
		"{p50: 5ms}":           `orders.yaml:10: work has no "p99"; add it`,
		"{p50: 0s, p99: 1s}":   "orders.yaml:10: p50: 0s is too small; write a p50 above 0",
		"{p50: 5, p99: 1s}":    "orders.yaml:10: p50: 5 has no unit",
		"{p50: 5ms, p95: 1s}":  `orders.yaml:10: unknown key "p95" in work`,
		"[5ms, 80ms]":          "orders.yaml:10: work: write a time such as 5ms, or a spread such as {p50: 5ms, p99: 80ms}",
		"{mean: 5ms}":          "or a spread such as",
		"5":                    "orders.yaml:10: work: 5 has no unit",
	} {
		if _, err := expandText(orders+"    work: "+work, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", work, err, want)
		}
	}
}
