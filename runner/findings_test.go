package runner_test

import (
	"slices"
	"strings"
	"testing"

	"dlxbench/result"
)

func TestFindingsComeFromWhatTheBrokerDid(t *testing.T) {
	t.Parallel()
	const (
		twenty = "drain: 2s\npublishers: {p: {to: q, rate: 200, messages: 20}}\n"
		poison = "consumers: {c: {queue: q, work: 1ms, fail: {poison: 100%}, "
		reject = poison + "on_failure: {steps: [{do: reject}]}}}\n"
		waits  = "queues: {q: {dead_letter: {queue: w}}, w: {ttl: 50ms, dead_letter: {queue: q}}, dlq: {}}\n"
	)
	for name, tc := range map[string]struct{ scenario, codes, says string }{
		"a missing exchange":  {twenty + reject + "queues: {q: {dead_letter: {exchange: x}}}", "messages-lost missing-exchange", "(20 of them)"},
		"an expiry into none": {twenty + "queues: {q: {ttl: 50ms, dead_letter: {exchange: x}}}", "messages-lost missing-exchange", `expiry from "q" (20 of them)`},
		"an unbound key": {
			twenty + poison + "on_failure: {steps: [{do: republish, to: {exchange: x, key: k}}]}}}\nqueues: {q: {}}\nexchanges: {x: {}}",
			"messages-lost unroutable", "(20 of them)",
		},
		"a cycle of expiries": {
			twenty + "queues: {q: {ttl: 50ms, dead_letter: {queue: w}}, w: {ttl: 50ms, dead_letter: {queue: q}}}",
			"messages-lost expiry-cycle", "(20 of them)",
		},
		"an unused queue": {
			"drain: 1s\npublishers: {p: {to: q, rate: 20, messages: 60}}\nqueues: {q: {expires: 2s}}",
			"messages-lost queue-expired", "Lost in it",
		},
		"a full queue": {twenty + "queues: {q: {max_length: 5, overflow: reject-publish}}", "overflow-refused", "nacked: 15."},
		"a full dead queue": {
			twenty + "queues: {q: {ttl: 50ms, dead_letter: {queue: d}}, d: {max_length: 5, overflow: reject-publish}}",
			"messages-lost overflow-refused", "so lost: 15.",
		},
		"requeue":           {strings.Replace(twenty, "200, messages: 20", "2, messages: 3", 1) + poison + "strategy: requeue}}\nqueues: {q: {}}", "poison-loop", "requeues"},
		"the default limit": {twenty + poison + "strategy: requeue}}\nqueues: {q: {type: quorum}}", "messages-lost poison-loop", "20 by default"},
		"a stuck counter": {
			twenty + waits + poison + "on_failure: {counter: x-death-length, steps: [{times: 3, do: reject}, {do: republish, to: dlq}]}}}",
			"unbounded-retry", "needs 3 and never read more than 2",
		},
		"no last step": {twenty + waits + reject, "unbounded-retry", "leads back"},
		"mixed expirations": {
			"publishers: {p: {to: w, rate: 200, messages: 20, expiration: [1s, 50ms]}}\nqueues: {q: {}, w: {dead_letter: {queue: q}}}\nconsumers: {c: {queue: q}}",
			"head-of-line", "of 20 messages waited",
		},
		"slow consumers": {
			"duration: 4s\ndrain: 100ms\npublishers: {p: {to: q, rate: 100}}\nqueues: {q: {}}\nconsumers: {c: {queue: q, work: 50ms}}",
			"backlog-growing", "do not keep up",
		},
		"an overloaded dependency": {
			"publishers: {p: {to: q, rate: 400, messages: 100}}\nqueues: {q: {}}\n" +
				"consumers: {c: {queue: q, fail: {over_capacity: 10}, strategy: {type: delay, delay: 20ms}}}",
			"retry-storm", "turned away",
		},
		"healthy retries": {
			"duration: 4s\npublishers: {p: {to: q, rate: 100}}\nqueues: {q: {}}\n" +
				"consumers: {c: {queue: q, fail: {poison: 10%, transient: 10%}, strategy: {type: delay, delay: 50ms}}}",
			"dlq-growing", "an hour",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var codes []string
			said := ""
			for _, f := range play(t, tc.scenario).Findings {
				// These two tell of the machine, and a parked trickle is beside the point of the other cases.
				if f.Code != result.RateNotReached && f.Code != result.HarnessSaturated && (f.Code != result.DLQGrowing || tc.codes == f.Code) {
					codes, said = append(codes, f.Code), said+f.Message+"\n"
				}
			}
			t.Log(said)
			equal(t, "the list of codes", strings.Join(slices.Compact(codes), " "), tc.codes)
			if !strings.Contains(said, tc.says) {
				t.Errorf("no finding says %q", tc.says)
			}
		})
	}
}
