package runner_test

import (
	"fmt"
	"maps"
	"testing"

	"dlxbench/result"
)

const burstToQ = "\npublishers: {p: {to: q, rate: max, messages: 100, size: 100}}"

func TestEveryWayAMessageDies(t *testing.T) {
	t.Parallel()
	const requeueing = "\nconsumers: {c: {queue: q, fail: {poison: 100%}, on_failure: {steps: [{do: requeue, with: reject}]}}}"
	type reasons = map[string]int64
	for name, c := range map[string]struct {
		scenario string
		want     result.Ledger
		inD      reasons
	}{
		"expired": {"queues: {q: {ttl: 50ms, dead_letter: {queue: d}}, d: {}}" + burstToQ,
			result.Ledger{Parked: 100}, reasons{"expired": 100}},
		"expired with nowhere to go": {"queues: {q: {ttl: 50ms}, d: {}}" + burstToQ,
			result.Ledger{Dropped: 100}, nil},
		"expired in a cycle": {"queues: {q: {ttl: 20ms, dead_letter: {queue: d}}, d: {ttl: 20ms, dead_letter: {queue: q}}}" + burstToQ,
			result.Ledger{Lost: 100}, nil},
		"drop-head by length": {"queues: {q: {max_length: 10, dead_letter: {queue: d}}, d: {}}" + burstToQ,
			result.Ledger{Parked: 90, Pending: 10}, reasons{"maxlen": 90}},
		"drop-head by bytes, with nowhere to go": {"queues: {q: {max_bytes: 2000}, d: {}}" + burstToQ,
			result.Ledger{Dropped: 80, Pending: 20}, nil},
		"reject-publish": {"queues: {q: {max_length: 10, overflow: reject-publish, dead_letter: {queue: d}}, d: {}}" + burstToQ,
			result.Ledger{Refused: 90, Pending: 10}, nil},
		"reject-publish-dlx": {"queues: {q: {max_length: 10, overflow: reject-publish-dlx, dead_letter: {queue: d}}, d: {}}" + burstToQ,
			result.Ledger{Parked: 90, Pending: 10}, reasons{"maxlen": 90}},
		"expired into a full queue": {"queues: {q: {ttl: 20ms, dead_letter: {queue: d}}, d: {max_length: 30, overflow: reject-publish}}" + burstToQ,
			result.Ledger{Parked: 30, Lost: 70}, reasons{"expired": 30}},
		"delivery limit": {"queues: {q: {type: quorum, delivery_limit: 2, dead_letter: {queue: d}}, d: {}}" + burstToQ + requeueing,
			result.Ledger{Parked: 100}, reasons{"delivery_limit": 100}},
		"delivery limit with nowhere to go": {"queues: {q: {type: quorum, delivery_limit: 2}, d: {}}" + burstToQ + requeueing,
			result.Ledger{Dropped: 100}, nil},
		"the queue expires": {"queues: {q: {expires: 3s, dead_letter: {queue: d}}, d: {}}" + burstToQ,
			result.Ledger{Lost: 100}, nil},
		"at least once": {"queues: {q: {type: quorum, ttl: 20ms, overflow: reject-publish, dead_letter: {queue: d, at_least_once: true}}, d: {type: quorum}}" + burstToQ,
			result.Ledger{Parked: 100}, reasons{"expired": 100}},
		"at least once, held for want of a route": {"queues: {q: {type: quorum, ttl: 20ms, overflow: reject-publish, dead_letter: {exchange: no, at_least_once: true}}, d: {}}" + burstToQ,
			result.Ledger{Unknown: 100}, nil},
		"exclusive and unread": {"queues: {q: {exclusive: true}, d: {}}" + burstToQ,
			result.Ledger{Pending: 100}, nil},
		"exclusive and behind": {"drain: 100ms\nqueues: {q: {exclusive: true}, d: {}}" + burstToQ + "\nconsumers: {c: {queue: q, prefetch: 5, work: 1h}}",
			result.Ledger{Pending: 100}, nil},
		"auto-delete and behind": {"drain: 100ms\nqueues: {q: {auto_delete: true}, d: {}}" + burstToQ + "\nconsumers: {c: {queue: q, prefetch: 5, work: 1h}}",
			result.Ledger{Pending: 100}, nil},
		"auto-acked and behind": {"drain: 100ms\nqueues: {q: {}, d: {}}" + burstToQ + "\nconsumers: {c: {queue: q, ack: auto, work: 1h}}",
			result.Ledger{Pending: 100}, nil},
		"routed by headers": {`
exchanges: {x: {type: headers}}
queues: {q: {ttl: 1ms, dead_letter: {exchange: x}}, d: {bind: [{exchange: x, arguments: {kind: keep}}]}}
publishers:
  keep: {to: q, rate: max, messages: 60, headers: {kind: keep}}
  other: {to: q, rate: max, messages: 40, headers: {kind: other}}`,
			result.Ledger{Parked: 60, Lost: 40}, reasons{"expired": 60}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := play(t, c.scenario)
			c.want.Published = 100
			equal(t, "the ledger", run.Messages, c.want)
			equal(t, "held", run.Census.Held, c.want.Unknown)
			if c.want.Unknown+c.want.Lost > 0 {
				equal(t, "the verdict", verdict(run), result.Fail)
			}
			if got := run.Queues["d"].Reasons; !maps.Equal(got, c.inD) {
				t.Errorf("the census found %v, want %v", got, c.inD)
			}
		})
	}
}

func TestDefaultDeliveryLimitIsALoss(t *testing.T) {
	t.Parallel()
	run := play(t, "drain: 10s\nqueues: {q: {type: quorum}}"+burstToQ+"\nconsumers: {c: {queue: q, fail: {poison: 100%}, on_failure: {steps: [{do: requeue, with: reject}]}}}")
	if run.Broker.Version < "4" {
		equal(t, "pending, with no default limit", run.Messages.Pending, 100)
		return
	}
	equal(t, "lost", run.Messages.Lost, 100)
	equal(t, "attempts", run.Poison.MaxAttempts, 21)
	equal(t, "where they went", run.Flows[run.Losses[0].Flow].Move, result.MoveDeliveryLimit)
}

func TestExpiryIsTimedWithoutAConsumer(t *testing.T) {
	t.Parallel()
	for name, consumers := range map[string]string{"absent": "", "lagging": "consumers: {c: {queue: q, prefetch: 1, work: 200ms}}"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := play(t, `
queues: {q: {ttl: 300ms, dead_letter: {queue: d}}, d: {}}
publishers: {p: {to: q, rate: 200, messages: 100, expiration: [200ms, 10s]}}
`+consumers)
			parked, delay := run.Messages.Parked, run.Delays["q"]
			equal(t, "parked and processed", parked+run.Messages.Processed, 100)
			equal(t, "the depth of the DLQ", *run.Queues["d"].Depth, parked)
			equal(t, "waits timed", delay.Actual.Count, parked)
			equal(t, "the lower expiration", delay.Nominal.Min, 0.2)
			equal(t, "the lower TTL", delay.Nominal.Max, 0.3)
		})
	}
}

func TestHundredsOfQueues(t *testing.T) {
	text := "exchanges: {x: {type: fanout}}\npublishers: {p: {to: {exchange: x}, rate: max, messages: 5}}\nqueues:\n  d: {}\n"
	for i := range 200 {
		text += fmt.Sprintf("  q%d: {ttl: %dms, bind: [{exchange: x}], dead_letter: {queue: d}}\n", i, 1+i)
	}
	run := play(t, text)
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 1000, Parked: 1000})
	equal(t, "queues timed", len(run.Delays), 200)
}

// A quorum queue marks as redelivered a message that has been away in a wait queue.
func TestEachExpiryIsCountedOnceOnItsWayBack(t *testing.T) {
	t.Parallel()
	const scenario = `
queues:
  q: {type: %s, dead_letter: {queue: w}}
  w: {type: %s, ttl: 30ms, dead_letter: {queue: q}}
consumers: {c: {queue: q, fail: {transient: 100%%, times: %d}, on_failure: {counter: memory, steps: [%s]}}}` + burstToQ
	for name, c := range map[string]struct {
		steps    string
		failures int
	}{
		"rejected":                {"{do: reject}", 2},
		"and requeued in between": {"{do: reject}, {do: requeue}, {do: reject}, {do: requeue}", 4},
	} {
		for _, types := range [][2]string{{"classic", "classic"}, {"classic", "quorum"}, {"quorum", "classic"}, {"quorum", "quorum"}} {
			t.Run(fmt.Sprint(name, types), func(t *testing.T) {
				t.Parallel()
				run := play(t, fmt.Sprintf(scenario, types[0], types[1], c.failures, c.steps))
				equal(t, "processed", run.Messages.Processed, 100)
				var expired int64
				for _, flow := range run.Flows {
					if flow.Move == result.MoveExpired {
						expired += flow.Count
					}
				}
				equal(t, "expired", expired, 200)
			})
		}
	}
}
