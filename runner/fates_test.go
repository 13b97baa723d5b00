package runner_test

import (
	"context"
	"testing"
	"time"

	"dlxbench/result"
)

func TestFates(t *testing.T) {
	t.Parallel()
	const hundred = "\npublishers: {p: {to: q, rate: max, messages: 100}}"
	const rejecting = "\nconsumers: {c: {queue: q, fail: {poison: 100%}, on_failure: {steps: [{do: reject}]}}}"
	for name, c := range map[string]struct {
		scenario string
		want     result.Ledger
	}{
		"a missing dead-letter exchange loses": {
			"queues: {q: {dead_letter: {exchange: nowhere}}}" + hundred + rejecting, result.Ledger{Published: 100, Lost: 100}},
		"a reject with no dead-letter exchange drops": {
			"queues: {q: {}}" + hundred + rejecting, result.Ledger{Published: 100, Dropped: 100}},
		"a quorum queue parks": {
			"queues: {q: {type: quorum, dead_letter: {queue: d}}, d: {type: quorum}}" + hundred + rejecting, result.Ledger{Published: 100, Parked: 100}},
		"with no consumer all is pending": {
			"queues: {q: {}}" + hundred, result.Ledger{Published: 100, Pending: 100}},
		"a returned publish is refused": {
			"exchanges: {x: {type: direct}}\nqueues: {q: {}}\npublishers: {p: {to: {exchange: x, key: k}, rate: max, messages: 100}}",
			result.Ledger{Published: 100, Refused: 100}},
		"a wait longer than the drain is pending": {
			"queues: {q: {}}" + hundred + "\nconsumers: {c: {queue: q, fail: {poison: 100%}, strategy: {type: delay, delay: 1h}}}",
			result.Ledger{Published: 100, Pending: 100}},
		"each copy of a publish has its own fate": {`
exchanges: {x: {type: fanout}}
queues:
  a: {bind: [{exchange: x}]}
  b: {bind: [{exchange: x}], dead_letter: {queue: d}}
  q: {bind: [{exchange: x}], dead_letter: {queue: d}}
  d: {}
publishers: {p: {to: {exchange: x}, rate: max, messages: 100}}
consumers:
  a: {queue: a}
  b: {queue: b, fail: {poison: 100%}}
  q: {queue: q, fail: {poison: 100%}, on_failure: {steps: [{do: republish, to: d, headers: drop}]}}`,
			result.Ledger{Published: 300, Processed: 100, Parked: 200}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := play(t, c.scenario)
			equal(t, "the ledger", run.Messages, c.want)
			equal(t, "failed", verdict(run) == result.Fail, c.want.Lost+c.want.Refused > 0)
		})
	}
}

func TestInterruptStillAccountsForEveryMessage(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	options := sharedOptions(t)
	options.Observe = func(p result.Progress) {
		if p.Run != nil && p.Run.Messages.Processed > 0 {
			interrupt()
		}
	}
	run := playWith(ctx, t, plan(t, `
duration: 10m
queues: {q: {}}
publishers: {p: {to: q, rate: 1000}}
consumers: {c: {queue: q, work: 50ms}}`), options)

	m := run.Messages
	equal(t, "the ledger", m, result.Ledger{Published: m.Published, Processed: m.Processed, Pending: m.Published - m.Processed})
	equal(t, "complete", run.Complete, false)
	equal(t, "the verdict", verdict(run), result.Unknown)
}

func TestRunStopsItselfAtMaxBacklog(t *testing.T) {
	t.Parallel()
	run := play(t, `
duration: 10m
max_backlog: 1MiB
queues: {q: {}}
publishers: {p: {to: q, rate: 500, size: 4096}}`)

	equal(t, "stopped", run.Stopped, "the backlog passed max_backlog (1048576 bytes)")
	equal(t, "pending", run.Messages.Pending, run.Messages.Published)
}

func TestStartAtHoldsBackTheFirstPublish(t *testing.T) {
	t.Parallel()
	options := sharedOptions(t)
	options.StartAt = time.Now().Add(3 * time.Second)
	run := playWith(t.Context(), t, plan(t, "queues: {q: {}}"+burstToQ), options)
	if early := options.StartAt.Sub(run.Started); early > time.Millisecond {
		t.Errorf("it started %v early", early)
	}
}
