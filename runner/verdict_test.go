package runner_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
	"dlxbench/runner"
)

// deciding lists the codes of the findings that make a run's verdict, but for those that a busy machine can cause.
func deciding(run *result.Run) string {
	var codes []string
	for _, f := range run.Findings {
		if f.Verdict != "" && f.Code != result.RateNotReached && f.Code != result.BacklogGrowing {
			codes = append(codes, f.Code)
		}
	}
	return strings.Join(slices.Compact(codes), " ")
}

func TestTheVerdictGoesByWhatShouldHaveBecomeOfEachMessage(t *testing.T) {
	t.Parallel()
	const hundred, flaky = "\npublishers: {p: {to: q, rate: max, messages: 100}}", "\nconsumers: {c: {queue: q, fail: {transient: 100%}"
	const fanout = "exchanges: {x: {type: fanout}}\nqueues:\n"
	for name, c := range map[string]struct {
		scenario     string
		verdict      result.Verdict
		codes        string
		good, poison result.Ledger
	}{
		"every publish is returned": {
			"exchanges: {x: {}}\nqueues: {q: {bind: {exchange: x, key: a}}}\npublishers: {p: {to: {exchange: x, key: b}, rate: max, messages: 100}}" + flaky + "}}",
			result.Fail, "publish-returned unroutable", result.Ledger{}, result.Ledger{}},
		"a retry queue leads nowhere": {"queues: {q: {dead_letter: {queue: w}}, w: {ttl: 50ms}}" + hundred + flaky + "}}",
			result.Fail, "good-dropped", result.Ledger{Published: 100, Dropped: 100}, result.Ledger{}},
		"it will, after the drain": {"queues: {q: {dead_letter: {queue: w}}, w: {ttl: 5m}}" + hundred + flaky + "}}",
			result.Fail, "good-dropped", result.Ledger{Published: 100, Parked: 100}, result.Ledger{}},
		"a week is a retention": {"queues: {q: {dead_letter: {queue: w}}, w: {ttl: 168h}}" + hundred + flaky + "}}",
			result.Pass, "", result.Ledger{Published: 100, Parked: 100}, result.Ledger{}},
		"they wait on a losing route": {"queues: {q: {dead_letter: {queue: w}}, w: {ttl: 5m, dead_letter: {exchange: typo}}}" + hundred + flaky + "}}",
			result.Fail, "missing-exchange", result.Ledger{Published: 100, Pending: 100}, result.Ledger{}},
		"they wait on a sound one": {"queues: {q: {}}" + hundred + flaky + ", strategy: {type: delay, delay: 5m}}}",
			result.Unknown, "good-pending", result.Ledger{Published: 100, Pending: 100}, result.Ledger{}},
		"a copy survives a cycle": {fanout + "  q: {dead_letter: {exchange: x}}\n  kept: {bind: {exchange: x}}\n  w: {bind: {exchange: x}, ttl: 10ms, dead_letter: {queue: w}}" + hundred + flaky + "}}",
			result.Fail, "expiry-cycle", result.Ledger{Published: 100, Parked: 100}, result.Ledger{}},
		"good messages go round": {"drain: 1s\nqueues: {q: {}}" + hundred + "\nconsumers: {c: {queue: q, prefetch: 1, fail: {random: 100%}, strategy: requeue}}",
			result.Fail, "good-stuck", result.Ledger{Published: 100, Pending: 100}, result.Ledger{}},
		"poison is retried for ever, slowly": {"queues: {q: {dead_letter: {queue: w}}, w: {ttl: 5m, dead_letter: {queue: q}}}" + hundred + "\nconsumers: {c: {queue: q, fail: {poison: 100%}}}",
			result.Fail, "unbounded-retry", result.Ledger{}, result.Ledger{Published: 100, Pending: 100}},
		"poison goes from group to group": {"drain: 1s\nqueues: {q: {dead_letter: {queue: d}}, d: {}}\npublishers: {p: {to: q, rate: max, messages: 1}}\n" +
			"consumers: {c: {queue: q, fail: {poison: 100%}}, e: {queue: d, fail: {poison: 100%}, on_failure: {steps: [{do: republish, to: q}]}}}",
			result.Fail, "unbounded-retry", result.Ledger{}, result.Ledger{Published: 1, Pending: 1}},
		"poison waits for a step that loses it": {"queues: {q: {dead_letter: {exchange: nope}}, w: {ttl: 5m, dead_letter: {queue: q}}}" + hundred +
			"\nconsumers: {c: {queue: q, fail: {poison: 100%}, on_failure: {steps: [{do: republish, to: w}, {do: reject}]}}}",
			result.Fail, "missing-exchange", result.Ledger{}, result.Ledger{Published: 100, Pending: 100}},
		"their queue will be deleted": {"queues: {q: {dead_letter: {queue: d}}, d: {expires: 5m}}" + hundred + flaky + "}}",
			result.Fail, "queue-expired", result.Ledger{Published: 100, Parked: 100}, result.Ledger{}},
		"another queue's consumer reads poison": {fanout + "  q: {dead_letter: {exchange: x}}\n  dlq: {bind: {exchange: x}}\n  alerts: {bind: {exchange: x}}" + hundred +
			"\nconsumers: {c: {queue: q, fail: {poison: 100%}}, pager: {queue: alerts}}",
			result.Pass, "", result.Ledger{}, result.Ledger{Published: 100, Parked: 100}},
		"a nack of one copy hides no loss of another": {fanout + "  q: {bind: {exchange: x}, dead_letter: {exchange: nope}}\n  audit: {bind: {exchange: x}, max_length: 2, overflow: reject-publish}" +
			"\npublishers: {p: {to: {exchange: x}, rate: max, messages: 100}}\nconsumers: {c: {queue: q, fail: {poison: 100%}}}",
			result.Fail, "messages-lost missing-exchange", result.Ledger{}, result.Ledger{Published: 100, Lost: 100}},
		"a check allows for drops": {"checks: [good.dropped <= 100%]\nqueues: {q: {}}" + hundred + flaky + ", strategy: drop}}",
			result.Pass, "", result.Ledger{Published: 100, Dropped: 100}, result.Ledger{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := play(t, c.scenario)
			equal(t, "the verdict", verdict(run), c.verdict)
			equal(t, "what decides it", deciding(run), c.codes)
			equal(t, "good", run.Good.Ledger, c.good)
			equal(t, "poison", *run.Poison.Ledger, c.poison)
			equal(t, "extra copies", run.Census.Copies, 0)
		})
	}
}

func TestAHeadersExchangeRoutesByHowAMessageDied(t *testing.T) {
	t.Parallel()
	for _, binding := range []string{"x-first-death-reason: rejected", "x-last-death-queue: q", `x-first-death-exchange: ""`} {
		t.Run(binding, func(t *testing.T) {
			t.Parallel()
			run := play(t, `
exchanges: {dlx: {type: headers}}
queues:
  q: {dead_letter: {exchange: dlx}}
  w: {ttl: 100ms, dead_letter: {queue: q}, bind: {exchange: dlx, arguments: {x-match: all-with-x, `+binding+`}}}
publishers: {p: {to: q, rate: max, messages: 50}}
consumers: {c: {queue: q, fail: {transient: 100%}}}`)
			equal(t, "the verdict", verdict(run), result.Pass)
			equal(t, "waits timed", run.Delays["w"].Late.Count, 50)
		})
	}
}

func TestTheCensusMeetsACirclingMessageOnce(t *testing.T) {
	t.Parallel()
	run := play(t, "drain: 1s\nqueues: {q: {dead_letter: {queue: w}}, w: {ttl: 200ms, dead_letter: {queue: q}}}\nduration: 1s\n"+
		"publishers: {p: {to: q, rate: 200}}\nconsumers: {c: {queue: q, fail: {poison: 50%}}}")
	equal(t, "extra copies", run.Census.Copies, 0)
}

func TestLatencyHidesNeitherAQuietGroupNorWhatWasNeverSent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ scenario, at string }{
		"a quiet group": {`queues: {a: {}, b: {}}
publishers: {a: {to: a, rate: 500}, b: {to: b, rate: 1}}
consumers: {clicks: {queue: a}, billing: {queue: b, count: 3, prefetch: 1, work: 2s}}`, "consumers[billing].latency.p99"},
		"never sent": {`queues: {q: {}}
publishers: {p: {to: q, rate: 500, in_flight: 10}}
consumers: {c: {queue: q}}
faults: [{at: 500ms, do: connection-cut, target: p, for: 4s}]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check := play(t, "duration: 2s\nchecks: [latency.p99 < 1500ms]\n"+c.scenario).Checks[0]
			if check.Verdict == result.Pass || *check.Value < 1.5 || check.At != c.at {
				t.Errorf("%+v at %v", check, *check.Value)
			}
		})
	}
}

func TestReplayedMessagesHaveALatencyOfTheirOwn(t *testing.T) {
	t.Parallel()
	run := play(t, `
duration: 2s
queues: {q: {}, dlq: {role: dead}}
publishers: {live: {to: q, rate: 50}, seed: {to: dlq, rate: max, messages: 30}}
consumers: {c: {queue: q}}
replays: {back: {from: dlq, to: q, at: 3s, rate: 100}}`)
	replay := run.Replays["back"]
	equal(t, "good", run.Good.Ledger, result.Ledger{Published: 130, Processed: 130})
	equal(t, "timed: live, good, replayed; and moved", [4]int64{run.Latency.Count, run.Good.Latency.Count, replay.Latency.Count, replay.Moved}, [4]int64{100, 100, 30, 30})
	if replay.Latency.Min > 2 || replay.Took == nil || *replay.Took < 0.29 {
		t.Errorf("it took %v, with %+v", *cmp.Or(replay.Took, new(math.NaN())), replay.Latency.Dist)
	}
}

func TestAQueueThatCannotBePolledShowsItsBacklog(t *testing.T) {
	t.Parallel()
	for _, queue := range []string{"{expires: 30m}", "{exclusive: true, durable: false}"} {
		t.Run(queue, func(t *testing.T) {
			t.Parallel()
			// 100 pile up, and the consumer has 25 a second to spare.
			run := play(t, "duration: 6s\nqueues: {q: "+queue+"}\npublishers: {p: {to: q, rate: 100}}\n"+
				"consumers: {c: {queue: q, work: 8ms, prefetch: 5}}\nfaults: [{at: 1s, for: 1s, do: consumer-pause}]")
			if recovery, depth := run.Faults[0].Recovery, *run.Queues["q"].MaxDepth; recovery == nil || *recovery < 2 || depth < 70 {
				t.Errorf("recovery is %v, from a depth of %d", recovery, depth)
			}
			if busy := run.Consumers[0].Busy; busy > 0.85 {
				t.Errorf("busy is %v with a sixth of the time paused", busy)
			}
		})
	}
}

func TestMaxBacklogGoesByRealBytes(t *testing.T) {
	t.Parallel()
	const limit = "duration: 1m\nmax_backlog: 4MiB\nqueues: {q: {}, files: {}}\nconsumers: {c: {queue: q}}\npublishers: {small: {to: q, rate: 200, size: 100}, "
	for _, rate := range []string{"10", "max"} {
		run := play(t, limit+"large: {to: files, rate: "+rate+", size: 256KiB}}")
		if files := *run.Queues["files"].Depth; run.Complete || files < 12 || files > 32 {
			t.Errorf("at %s, complete is %t with %d bodies, where 16 fit", rate, run.Complete, files)
		}
	}
	// The sink takes what overflows, so publishers keep to its pace and the run goes on.
	run := play(t, "max_backlog: 4MiB\nqueues: {q: {max_length: 10}}\npublishers: {p: {to: q, rate: max, messages: 1000, size: 64KiB, count: 2}}")
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 1000, Pending: 10, Dropped: 990})
}

func TestABrokerInTroubleGivesNoPass(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Own(t, broker.Options{})
	options := optionsFor(t, cluster)

	ctl(t, cluster, "set_operator_policy", "cap", "~sink", `{"max-length":1}`)
	run := playWith(t.Context(), t, plan(t, "queues: {q: {ttl: 500ms}}\npublishers: {p: {to: q, rate: max, messages: 20000}}"), options)
	if run.Messages.Lost > 0 || run.Messages.Dropped < 20000 && deciding(run) != result.PolicyInterference {
		t.Errorf("with a limit on the sink: %+v, %v", run.Messages, run.Findings)
	}

	must(t, cluster.SetMemoryAlarm(t.Context(), 1, true))
	run = playWith(t.Context(), t, plan(t, "duration: 1s\ndrain: 1s\nqueues: {q: {}}\npublishers: {p: {to: q, rate: 100}}\nconsumers: {c: {queue: q}}"), options)
	if run.Verdict != result.Unknown || deciding(run) != result.Unconfirmed || !strings.Contains(fmt.Sprint(run.Findings), "alarm (low on memory)") {
		t.Errorf("under an alarm: %s, %v", run.Verdict, run.Findings)
	}
	must(t, cluster.SetMemoryAlarm(t.Context(), 1, false))

	// The run needs more channels than that, and its clean-up does not.
	ctl(t, cluster, "set_user_limits", "guest", `{"max-channels":5}`)
	text := "publishers: {p: {to: q0, rate: max, messages: 1, count: 9}}\nqueues:"
	for i := range 100 {
		text += fmt.Sprintf("\n  q%d: {}", i)
	}
	if _, err := runner.Run(t.Context(), plan(t, text), options); err == nil || strings.Contains(err.Error(), "removing") {
		t.Errorf("with five channels: %v", err)
	}
	if left := ctl(t, cluster, "list_queues", "-s", "name") + ctl(t, cluster, "list_exchanges", "-s", "name"); strings.Contains(left, "dlxbench") {
		t.Errorf("left on the broker:\n%s", left)
	}
}
