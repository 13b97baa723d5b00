package retry

import (
	"testing"

	"dlxbench/scenarios"
)

func TestEachCounterReadsItsOwnEvidence(t *testing.T) {
	evidence := Evidence{Header: 10, Rejections: 20, Deaths: 30, DeathEntries: 40, DeliveryCount: 50, Redelivered: true, Holds: 2}
	for counter, want := range map[scenarios.Counter]int64{"header": 12, "x-death": 22, "x-death-sum": 32, "x-death-length": 42, "x-delivery-count": 52, "redelivered": 3, "memory": 0} {
		rule := Rule{OnFailure: scenarios.OnFailure{Counter: counter, Steps: []scenarios.Step{{Times: 22}, {}}}}
		if got := rule.Choose(1, &evidence); got.Count != want || got.Last != (want >= 22) {
			t.Errorf("%s: %+v, want a count of %d", counter, got, want)
		}
	}
}

func TestMemoryIsLostInACrash(t *testing.T) {
	for first, want := range map[scenarios.Action]string{"requeue": "requeue requeue reject ", "crash": "crash crash crash "} {
		rule, got := Rule{OnFailure: scenarios.OnFailure{Counter: "memory", Steps: []scenarios.Step{{Times: 2, Do: first}, {Do: "reject"}}}}, ""
		for range 3 {
			got += string(rule.Choose(1, &Evidence{}).Step.Do) + " "
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
