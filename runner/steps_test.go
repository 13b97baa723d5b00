package runner_test

import (
	"testing"

	"dlxbench/result"
)

func TestCountersAndActions(t *testing.T) {
	t.Parallel()
	const looping = "queues: {q: {dead_letter: {queue: w}}, w: {ttl: 5ms, dead_letter: {queue: q}}, d: {}}"
	const plain = "queues: {q: {dead_letter: {queue: d}}, d: {}}"
	const park = "{do: republish, to: d}"
	for name, c := range map[string]struct {
		queues, consumer     string
		attempts, deliveries int64 // for each message
	}{
		"header":                   {looping, "on_failure: {steps: [{times: 3, do: republish, to: w}, " + park + "]}", 4, 4},
		"header, the rest dropped": {looping, "on_failure: {steps: [{times: 2, do: republish, to: w, headers: drop, order: ack-first}, " + park + "]}", 3, 3},
		"x-death":                  {looping, "on_failure: {counter: x-death, steps: [{times: 4, do: reject}, " + park + "]}", 5, 5},
		"x-death-sum":              {looping, "on_failure: {counter: x-death-sum, steps: [{times: 4, do: reject}, " + park + "]}", 3, 3},
		"x-death-length":           {looping, "on_failure: {counter: x-death-length, steps: [{times: 2, do: reject}, " + park + "]}", 2, 2},
		"redelivered":              {plain, "on_failure: {counter: redelivered, steps: [{do: requeue}, {do: reject}]}", 2, 2},
		"memory":                   {plain, "count: 3, on_failure: {counter: memory, steps: [{times: 200, do: requeue}, {do: reject}]}", 201, 201},
		"x-delivery-count":         {"queues: {q: {type: quorum}, d: {}}", "on_failure: {counter: x-delivery-count, steps: [{times: 3, do: requeue, with: reject}, " + park + "]}", 4, 4},
		"hold":                     {plain, "on_failure: {steps: [{times: 2, do: hold, for: 1ms}, {do: reject}]}", 3, 1},
		"crash":                    {plain, "prefetch: 1, on_failure: {counter: redelivered, steps: [{do: crash}, {do: reject}]}", 2, 2},
		"auto-ack":                 {looping, "ack: auto, on_failure: {steps: [{do: republish, to: w, expiration: 1ms}, " + park + "]}", 2, 2},
		"ladder":                   {"queues: {q: {}}", "strategy: {type: ladder, delays: [5ms, 10ms]}", 3, 3},
		"backoff":                  {"queues: {q: {}}", "strategy: {type: backoff, delay: 5ms, jitter: 50%, retries: 3}", 4, 4},
		"delivery-limit":           {"queues: {q: {type: quorum}}", "strategy: {type: delivery-limit, retries: 3}", 4, 4},
		"in-process":               {"queues: {q: {}}", "strategy: {type: in-process, delay: 1ms, retries: 3}", 4, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := play(t, c.queues+"\npublishers: {p: {to: q, rate: max, messages: 5}}\nconsumers: {c: {queue: q, fail: {poison: 100%}, "+c.consumer+"}}")
			equal(t, "the ledger", run.Messages, result.Ledger{Published: 5, Parked: 5})
			equal(t, "attempts", run.Deliveries.Attempts, 5*c.attempts)
			equal(t, "max_attempts", run.Poison.MaxAttempts, c.attempts)
			equal(t, "deliveries", run.Deliveries.Count, 5*c.deliveries)
		})
	}
}

func TestAcksInBatchesNeverCoverAnUnconfirmedRepublish(t *testing.T) {
	t.Parallel()
	// The full queue nacks most republishes. Had an ack covered their originals, they would be lost.
	run := play(t, `
drain: 1s
queues: {q: {}, d: {max_length: 10, overflow: reject-publish}}
publishers: {p: {to: q, rate: max, messages: 2000}}
consumers: {c: {queue: q, prefetch: 500, fail: {poison: 5%}, on_failure: {steps: [{do: republish, to: d}]}}}`)
	equal(t, "lost", run.Messages.Lost, 0)
	equal(t, "parked", run.Messages.Parked, 10)
}

func TestADependencyTurnsAwayCallsBeyondItsCapacity(t *testing.T) {
	t.Parallel()
	run := play(t, `
queues: {q: {}}
publishers: {p: {to: q, stages: [{for: 1s, ramp_to: 400}, {for: 1s, rate: 400}], size: [16, 1000], arrivals: poisson}}
consumers: {c: {queue: q, count: 2, fail: {over_capacity: 50}, strategy: drop}}`)
	if most := 50*run.Elapsed + 6; run.Messages.Processed < 25 || float64(run.Messages.Processed) > most {
		t.Errorf("%d calls got through in %v s at 50 a second", run.Messages.Processed, run.Elapsed)
	}
	equal(t, "dropped", run.Messages.Dropped, run.Consumers[0].OverCapacity)
	equal(t, "target_rate", *run.Publish.TargetRate, 300)
}

func TestHigherPriorityOvertakes(t *testing.T) {
	t.Parallel()
	// Those of low priority expire while the others are served; in order of arrival, three of them would get a turn.
	run := play(t, `
drain: 20s
queues: {q: {max_priority: 5}}
publishers: {p: {to: q, rate: max, messages: 20, priority: [5, 1], expiration: [1m, 2500ms]}}
consumers: {c: {queue: q, prefetch: 1, work: 400ms}}`)
	if run.Messages.Processed < 10 || run.Messages.Processed > 11 {
		t.Errorf("%d were processed, want the 10 of high priority", run.Messages.Processed)
	}
}
