package runner_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
)

var schedules = flag.Int("schedules", 3, "how many random fault schedules to play")

// randomFaults draws three faults, which may overlap. At most one is on the broker, so that a majority stays up.
func randomFaults(seed int) string {
	chance := rand.New(rand.NewPCG(uint64(seed), 1))
	pick := func(options ...string) string { return options[chance.IntN(len(options))] }
	onClients := func() string {
		return pick("consumer-crash", "consumer-crash, every: 2s", "consumer-pause", "consumer-slow, work: 30ms", "dependency-outage",
			"connection-cut"+pick("", ", target: p", ", target: c"), "network-stall"+pick("", ", target: p", ", target: c"), "network-delay, delay: 50ms")
	}
	onBroker := pick("broker-kill", "broker-kill", "broker-restart", "broker-freeze", "memory-alarm") + ", target: " + pick("1", "2", "3", "'leader:q'", "'leader:d'")
	var faults []string
	for _, fault := range []string{onBroker, onClients(), onClients()} {
		faults = append(faults, fmt.Sprintf("{at: %dms, for: %dms, do: %s}", 300+chance.IntN(2200), 100+chance.IntN(1400), fault))
	}
	return "faults: [" + strings.Join(faults, ", ") + "]"
}

func TestRandomFaultsLoseNothingOnASafeTopology(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Own(t, broker.Options{Nodes: 3})
	for seed := range *schedules {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			faults := randomFaults(seed)
			run := playWith(t.Context(), t, plan(t, "duration: 5s\ndrain: 1m\n"+safeTopology+faults), optionsFor(t, cluster))
			t.Logf("%s\n%s in %.0f s: %+v, held %d", faults, run.Verdict, run.Elapsed, run.Messages, run.Census.Held)
			// A dead letter that an at-least-once queue lost would read as held.
			m := run.Messages
			equal(t, "lost, held, untraced, dropped and pending", [5]int64{m.Lost, run.Census.Held, run.Census.Untraced, m.Dropped, m.Pending}, [5]int64{})
			equal(t, "poison that was processed", run.Poison.Processed, 0)
			equal(t, "complete", run.Complete && run.Census.Finished, true)
		})
	}
	if left := ctl(t, cluster, "list_queues", "-s", "name") + ctl(t, cluster, "list_exchanges", "-s", "name"); strings.Contains(left, "dlxbench") {
		t.Errorf("left on the broker:\n%s", left)
	}
}
