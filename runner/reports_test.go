package runner_test

import (
	"testing"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
)

// Each is a kind of problem that people report.
func TestARunNamesTheCauseAndTheFix(t *testing.T) {
	t.Parallel()
	const flaky, poisoned = "\nconsumers: {c: {queue: q, fail: {transient: 100%}}}", "\nconsumers: {c: {queue: q, fail: {poison: 100%}"
	const keeping = "type: quorum, overflow: reject-publish, "
	for name, c := range map[string]struct {
		scenario   string
		want       result.Ledger
		code, text string
	}{
		"retries re-enter a fanout": {`
exchanges: {x: {type: fanout}}
queues: {q: {bind: {exchange: x}, dead_letter: {queue: w}}, other: {bind: {exchange: x}}, w: {ttl: 50ms, dead_letter: {exchange: x}}}
publishers: {p: {to: {exchange: x}, rate: max, messages: 50}}
consumers: {c: {queue: q, fail: {transient: 100%}}, other: {queue: other}}`,
			result.Ledger{Processed: 100, Duplicates: 50}, result.RetryFansOut, `50 retries went from "w" through exchange "x" to each of "other", "q"`},
		"a delivery limit closes a cycle": {"queues: {q: {type: quorum, delivery_limit: 1, dead_letter: {queue: w}}, w: {ttl: 50ms, dead_letter: {queue: q}}}" + burstToQ +
			poisoned + ", on_failure: {steps: [{do: requeue, with: reject}]}}}",
			result.Ledger{Lost: 100}, result.ExpiriesCycle, "A delivery limit is not a reject"},
		"at least once, with a wrong key": {"exchanges: {x: {}}\nqueues: {q: {bind: {exchange: x, key: jobs}, dead_letter: {queue: w}}, w: {" + keeping +
			"ttl: 50ms, dead_letter: {exchange: x, key: job, at_least_once: true}}}" + burstToQ + flaky,
			result.Ledger{Unknown: 100}, result.KeyUnroutable, `100 dead letters pile up in "w"`},
		"at least once, into a full queue": {"queues: {q: {" + keeping + "dead_letter: {queue: d, at_least_once: true}}, d: {max_length: 0, overflow: reject-publish}}" + burstToQ + poisoned + "}}",
			result.Ledger{Unknown: 100}, result.DeadLettersHeld, `may be held in "q"`},
		"a quorum queue takes dead letters beyond its limit": {"queues: {q: {dead_letter: {queue: d}}, d: {" + keeping + "max_length: 10}}" + burstToQ + poisoned + "}}",
			result.Ledger{Parked: 100}, result.LimitNotEnforced, "100 messages at a limit of 10"},
		"priorities in a wait queue": {"queues: {w: {max_priority: 5, dead_letter: {queue: q}}, q: {}}\nconsumers: {c: {queue: q}}\n" +
			"publishers: {p: {to: w, rate: 100, messages: 100, expiration: [3s, 100ms], priority: [1, 5]}}",
			result.Ledger{Processed: 100}, result.HeadOfLine, "whatever its priority"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := play(t, c.scenario)
			c.want.Published = 100
			equal(t, "the ledger", run.Messages, c.want)
			says(t, run, c.code, c.text)
		})
	}
}

func TestDeclaringAtEachRetryKeepsAClassicWaitQueue(t *testing.T) {
	t.Parallel()
	run := play(t, `
duration: 5s
queues: {q: {}, w: {ttl: 200ms, expires: 3s, dead_letter: {queue: q}}}
publishers: {p: {to: q, rate: 20}}
consumers: {c: {queue: q, fail: {transient: 100%}, on_failure: {steps: [{do: republish, to: w, declare: true}]}}}`)
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 100, Processed: 100})
	equal(t, "the findings", codes(run), "")
}

func TestCopiedDeathsMakeACycleBefore4(t *testing.T) {
	t.Parallel()
	options := optionsFor(t, brokertest.Own(t, broker.Options{Version: "3.13.7"}))
	const scenario = "queues: {q: {}, a: {ttl: 20ms, dead_letter: {queue: b}}, b: {ttl: 20ms, dead_letter: {queue: q}}}" + burstToQ +
		"\nconsumers: {c: {queue: q, fail: {transient: 100%, times: 2}, on_failure: {steps: [{do: republish, to: a}]}}}"
	copied := playWith(t.Context(), t, plan(t, scenario), options)
	equal(t, "lost", copied.Messages.Lost, 100)
	says(t, copied, result.ExpiriesCycle, "drop x-death")
	dropped := playWith(t.Context(), t, plan(t, scenario, "consumers.c.on_failure.steps[0].headers=drop"), options)
	equal(t, "processed with x-death dropped", dropped.Messages.Processed, 100)
}
