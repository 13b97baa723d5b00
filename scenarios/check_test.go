package scenarios

import (
	"strings"
	"testing"
	"time"
)

const gated = orders + `    strategy: {type: ladder, delays: [1s, 5s]}
warmup: 2s
variants:
  ladder: {}
  requeue: {consumers: {workers: {strategy: requeue}}}
  lenient: {checks: [messages.lost <= 5]}
  bare: {checks: []}
checks:
  - latency.p99 < 250ms
  - delays[*].late.p99 < 50ms
  - queues[orders.dlq].growth < 20/s
`

func TestChecksAndWarmupReachThePlanAndItsYAML(t *testing.T) {
	plans, err := expandText(gated, Options{TimeScale: 2})
	if err != nil {
		t.Fatal(err)
	}
	shared := []string{"latency.p99 < 250ms", "delays[*].late.p99 < 50ms", "queues[orders.dlq].growth < 20/s"}
	for i, want := range [][]string{shared, shared, {"messages.lost <= 5"}, nil} {
		equal(t, plans[i].Checks, want)
		equal(t, plans[i].Warmup, time.Second)
		plans[i].Scaled = nil // it is written as played
		equal(t, mustPlan(t, plans[i].YAML()), plans[i])
	}
	if _, err := expandText(gated, Options{Variants: []string{"requeue"}}); err != nil {
		t.Errorf("a queue of a variant that was not chosen: %v", err)
	}
}

func TestBadChecksAndWarmupAreRefusedWithTheirLine(t *testing.T) {
	for _, tc := range []struct{ old, changed, want string }{
		{"latency.p99", "latency.p98", `orders.yaml:18: check "latency.p98 < 250ms": "latency.p98" is not a number in a result; did you mean "latency.p9`},
		{"250ms", "250", `orders.yaml:18: check "latency.p99 < 250": for latency.p99, 250 has no unit`},
		{"[orders.dlq]", "[order.dlq]", `orders.yaml:20: check "queues[order.dlq].growth < 20/s": there is no queue "order.dlq"; did you mean "orders.dlq"?`},
		{"latency.p99 < 250ms", "services[workers].exits == 0", `there is no service "workers"; the scenario has none`},
		{"latency.p99 < 250ms", "consumers[worker].busy < 80%", `there is no consumer "worker"; did you mean "workers"?`},
		{"strategy: requeue}}", `strategy: requeue}}, checks: ["queues[orders.dlq].depth < 5"]`, `orders.yaml:14: check "queues[orders.dlq].depth < 5": there is no queue "orders.dlq"`},
		{"warmup: 2s", "warmup: 5s", "orders.yaml:11: warmup: 5s leaves nothing of the 5s"},
	} {
		if _, err := expandText(strings.Replace(gated, tc.old, tc.changed, 1), Options{}); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %s", tc.changed, err, tc.want)
		}
	}
}
