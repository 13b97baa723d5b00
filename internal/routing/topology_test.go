package routing

import (
	"strings"
	"testing"
	"time"

	"dlxbench/result"
	"dlxbench/scenarios"
)

func topology(t *testing.T, text string) *Topology {
	t.Helper()
	file, err := scenarios.Parse("test.yaml", []byte("name: test\nduration: 1s\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	plans, err := file.Plans(scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return New(plans[0])
}

func TestExchangesRouteAsTheBrokerDoes(t *testing.T) {
	routes := topology(t, `
exchanges:
  topic: {type: topic, alternate: spare}
  spare: {type: fanout}
  next: {type: direct, bind: [{exchange: topic, key: "via.*"}]}
  headers: {type: headers}
queues:
  star: {bind: [{exchange: topic, key: "a.*"}]}
  hash: {bind: [{exchange: topic, key: "a.#.z"}, {exchange: topic, key: "a.#"}]}
  rest: {bind: [{exchange: spare}]}
  behind: {bind: [{exchange: next, key: via.one}]}
  all: {bind: [{exchange: headers, arguments: {a: 1, b: two}}]}
  any: {bind: [{exchange: headers, arguments: {x-match: any, a: 1, b: two}}]}
publishers: {p: {to: star, rate: 1}}`)
	for _, c := range []struct {
		exchange, key string
		headers       scenarios.Table
		want          string
	}{
		{"topic", "a", nil, "hash"},
		{"topic", "a.z", nil, "hash star"},
		{"topic", "", nil, "rest"},
		{"topic", "via.one", nil, "behind"},
		{"topic", "via.two", nil, "unroutable"}, // it matched a binding, so the alternate is not asked
		{"headers", "", scenarios.Table{"a": int64(1)}, "any"},
		{"headers", "", scenarios.Table{"a": int64(1), "b": "two"}, "all any"},
		{"headers", "", nil, "unroutable"},
		{"", "rest", nil, "rest"},
		{"absent", "", nil, "missing-exchange"},
	} {
		hop := routes.Publish(&scenarios.Publisher{To: scenarios.Target{Exchange: c.exchange, Key: c.key}, Headers: c.headers})
		if got := strings.Join(hop.To, " ") + string(hop.DeadEnd); got != c.want {
			t.Errorf("%q with key %q and headers %v: got %q, want %q", c.exchange, c.key, c.headers, got, c.want)
		}
	}
}

func TestSurveyFindsRolesAndRetryChains(t *testing.T) {
	survey := topology(t, `
queues:
  work: {ttl: 60s, dead_letter: {queue: dead}}
  wait: {ttl: 2s, dead_letter: {queue: work}}
  dead: {ttl: 24h}
  idle: {ttl: 5s, dead_letter: {queue: expired}}
  expired: {}
publishers: {p: {to: work, rate: 1}, q: {to: idle, rate: 1}}
consumers:
  c: {queue: work, fail: {poison: 1%}, on_failure: {steps: [{times: 3, do: republish, to: wait}, {do: reject}]}}`).Survey()
	for name, want := range map[string]struct {
		role  scenarios.Role
		chain time.Duration
	}{
		"work": {"work", 6 * time.Second}, "wait": {"wait", 6 * time.Second}, "dead": {"dead", 6 * time.Second},
		"idle": {"work", 5 * time.Second}, "expired": {"dead", 5 * time.Second},
	} {
		if got := survey.Queues[name]; got.Role != want.role || got.Chain != want.chain {
			t.Errorf("%s is %s with a chain of %v, want %+v", name, got.Role, got.Chain, want)
		}
	}
}

func TestExpiriesAddUpAndEndAtACycle(t *testing.T) {
	routes := topology(t, `
queues:
  a: {ttl: 2s, dead_letter: {queue: b}}
  b: {ttl: 3s, dead_letter: {queue: a}}
publishers: {p: {to: a, rate: 1, expiration: 1s}}`)
	found := routes.Expiries(routes.Publish(&routes.plan.Publishers[0]))
	if len(found.Waits) != 2 || found.Waits[1].Nominal(new(time.Second)) != 4*time.Second {
		t.Errorf("the waits are %+v", found.Waits)
	}
	if end := found.DeadEnd; end == nil || end.From != "b" || end.DeadEnd != result.ExpiryCycle {
		t.Errorf("the dead end is %+v", end)
	}
}
