package scenarios

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

const faultBase = `duration: 10s
drain: 5s
queues: {orders: {type: quorum}, plain: {}}
publishers: {shop: {to: orders, rate: 100}}
consumers: {workers: {queue: orders}}
`

func faultPlan(t *testing.T, text string, options Options) (*Plan, error) {
	t.Helper()
	file, err := Parse("f.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	plans, err := file.Plans(options)
	if err != nil {
		return nil, err
	}
	return plans[0], nil
}

func TestFaultsAndReplaysAreScaledAndWrittenBack(t *testing.T) {
	options := Options{Nodes: 3, AllowExec: true, TimeScale: 2}
	plan, err := faultPlan(t, faultBase+`faults:
  - {at: 2s, do: consumer-slow, for: 1s, every: 4s, work: 30ms, target: workers}
  - {at: 0s, do: network-delay, for: 2s, delay: 10ms, target: shop}
  - {at: 2s, do: broker-kill}
  - {at: 2s, do: broker-restart, target: 3}
  - {at: 2s, do: broker-freeze, for: 2s, target: "leader:orders"}
  - {at: 2s, do: dependency-outage, for: 2s}
  - {at: 14s, do: exec, for: 2s, command: [sleep, 1, ""], undo: ["true"]}
replays: {Back: {from: orders.dlq, to: orders, at: 8s, rate: 50, headers: copy}}
`, options)
	if err != nil {
		t.Fatal(err)
	}
	const s = time.Second
	faults := []Fault{
		{Do: ConsumerSlow, At: s, For: s / 2, Every: 2 * s, Work: 30 * time.Millisecond, Group: "workers"},
		{Do: NetworkDelay, For: s, Delay: 10 * time.Millisecond, Group: "shop"},
		{Do: BrokerKill, At: s, Node: 1},
		{Do: BrokerRestart, At: s, Node: 3},
		{Do: BrokerFreeze, At: s, For: s, LeaderOf: "orders"},
		{Do: DependencyOutage, At: s, For: s},
		{Do: Exec, At: 7 * s, For: s, Command: []string{"sleep", "1", ""}, Undo: []string{"true"}},
	}
	replays := []Replay{{Name: "Back", From: "orders.dlq", To: Target{Key: "orders"}, At: 4 * s, Rate: 50, CopyHeaders: true}}
	if !reflect.DeepEqual(plan.Faults, faults) || !reflect.DeepEqual(plan.Replays, replays) {
		t.Errorf("got %+v and %+v", plan.Faults, plan.Replays)
	}
	options.TimeScale, plan.Scaled = 0, nil
	if again, err := faultPlan(t, plan.YAML(), options); err != nil || !reflect.DeepEqual(again, plan) {
		t.Errorf("read back as %+v, %v from\n%s", again, err, plan.YAML())
	}
}

func TestBadFaultsAreRefusedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"faults: {at: 15s, do: consumer-crash}":                     "the run ends by 15s",
		"faults: {at: 1s, do: consumer-crash, target: worker}":      `did you mean "workers"`,
		"faults: {at: 1s, do: consumer-crash, target: shop}":        "takes a consumer group",
		"faults: {at: 1s, do: broker-kill, target: 2}":              "no node 2",
		"faults: {at: 1s, do: broker-kill, target: orders}":         `did you mean "leader:orders"`,
		"faults: {at: 1s, do: broker-kill, target: 'leader:plain'}": "has no leader",
		"faults: {at: 1s, do: exec, command: [date]}":               "--allow-exec",
		"faults: {at: 1s, do: exec, command: [date], undo: [date]}": "needs the key for",
		"faults: {at: 1s, do: consumer-pause}":                      "needs the key for",
		"faults: {at: 1s, do: consumer-slow, for: 1s}":              "needs the key work",
		"faults: {at: 1s, do: consumer-pause, for: 1s, every: 1s}":  "not longer than for",
		"faults: {at: 0s, do: consumer-crash, every: 5ms}":          "strike 2000 times",
		"faults: {at: 11s, do: consumer-crash, every: 1s}":          "they stop at 10s",
		"faults: {at: 1s, do: consumer-crash, delay: 1s}":           "takes no delay",
		"replays: {r: {from: plain, to: orders, at: 1m, rate: 1}}":  "would never happen",
		"replays: {r: {from: plane, to: orders, at: 1s, rate: 1}}":  `did you mean "plain"`,
		"variants: {big: {nodes: 3}}":                               "share one broker",
	} {
		_, err := faultPlan(t, faultBase+text, Options{Nodes: 1})
		if err == nil || !strings.HasPrefix(err.Error(), "f.yaml:6: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q on line 6", text, err, want)
		}
	}
}
