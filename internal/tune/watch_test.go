package tune

import (
	"fmt"
	"testing"

	"dlxbench/result"
	"dlxbench/scenarios"
)

func planWith(t *testing.T, more string) *scenarios.Plan {
	t.Helper()
	file, err := scenarios.Parse("orders.yaml", []byte("duration: 10s\nqueues: {q: {}}\npublishers: {p: {to: q, rate: 100}}\nconsumers: {c: {queue: q, strategy: dlx}}\n"+more))
	if err != nil {
		t.Fatal(err)
	}
	plans, err := file.Plans(scenarios.Options{Nodes: 1})
	if err != nil {
		t.Fatal(err)
	}
	return plans[0]
}

func TestACandidateIsStoppedOnlyOnceACheckCannotHold(t *testing.T) {
	// 8 s in, 30 messages are parked, of which up to 10 are poison, and a fault that ended at 2 s has not passed.
	progress := result.Progress{Sample: &result.Sample{T: 8}, Run: &result.Run{
		Window: 8, Deliveries: result.Deliveries{Count: 900, Goodput: 1}, Poison: result.Poison{Deliveries: 10},
		Queues: map[string]*result.Queue{"q.dlq": {Role: result.RoleDead}, "q.retry": {Role: result.RoleWait}, "brief": {Role: result.RoleDead, TTL: new(1.0)}},
		Flows: []result.Flow{
			{Route: result.Route{From: "q", Move: result.MoveReject, To: []string{"q.dlq"}}, Count: 30},
			{Route: result.Route{From: "q", Move: result.MoveRepublish, To: []string{"q.retry"}}, Count: 500},
			{Route: result.Route{From: "q", Move: result.MoveRepublish, To: []string{"brief"}}, Count: 500},
		},
		Faults: []result.Fault{{At: 1, End: new(2.0)}},
	}}
	for _, c := range []struct {
		check, more string
		stopped     bool
	}{
		{"good.parked == 0", "", true},
		{"good.parked < 20", "", true},
		{"good.parked <= 20", "", false},
		{"messages.parked <= 29", "", true},
		{"good.parked < 0.5%", "", true},
		{"good.parked < 2.1%", "", false}, // 20 of the 1,000 to come
		{"good.parked > 50", "", false},
		{"good.parked == 0", "replays: {r: {from: q.dlq, to: q, at: 9s, rate: 100}}", false},
		{"good.parked == 0", "faults: [{at: 1s, do: consumer-crash}]", false},
		{"deliveries.count < 900", "", true},
		{"deliveries.count == 1000", "", false},
		{"deliveries.goodput < 0.5", "", false}, // a rate can still fall
		{"faults[0].recovery < 4s", "", true},
		{"faults[0].recovery < 5.5s", "", false},
	} {
		w := newWatch(planWith(t, fmt.Sprintf("checks: [%q]\n%s", c.check, c.more)))
		if reason := w.hopeless(progress); (reason != "") != c.stopped {
			t.Errorf("%s with %q: got %q", c.check, c.more, reason)
		}
	}
}
