package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
	"dlxbench/runner"
)

const steadyLoad = "duration: 3s\nqueues: {q: {}}\npublishers: {p: {to: q, rate: 200}}\n"

func TestCrashesLoseOnlyWhatWasAckedTooSoon(t *testing.T) {
	t.Parallel()
	const crashes = "\nfaults: [{at: 500ms, every: 500ms, do: consumer-crash}]"
	const retrying = "queues: {q: {}, w: {ttl: 50ms, dead_letter: {queue: q}}}\nduration: 3s\npublishers: {p: {to: q, rate: 200}}\n" +
		"consumers: {c: {queue: q, fail: {transient: 50%}, on_failure: {steps: [{do: republish, to: w, order: ORDER}]}}}"
	for name, c := range map[string]struct {
		scenario string
		loses    bool
	}{
		"auto ack":      {steadyLoad + "consumers: {c: {queue: q, work: 6ms, ack: auto}}", true},
		"manual ack":    {steadyLoad + "consumers: {c: {queue: q, work: 6ms}}", false},
		"ack-first":     {strings.Replace(retrying, "ORDER", "ack-first", 1), true},
		"confirm-first": {strings.Replace(retrying, "ORDER", "confirm-first", 1), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := play(t, c.scenario+crashes)
			m := run.Messages
			equal(t, "loses", m.Lost > 0, c.loses)
			equal(t, "processed and lost", m.Processed+m.Lost, 600)
			equal(t, "blamed on the ack", run.Has(result.AckBeforeDone) || run.Has(result.AckBeforeRepublish), c.loses)
			if name == "confirm-first" && (m.Duplicates == 0 || run.Has(result.EarlyExpiry)) {
				t.Errorf("%d duplicates, and the findings %v", m.Duplicates, run.Findings)
			}
		})
	}
}

func TestClientFaultsShowInLatencyAndLoseNothing(t *testing.T) {
	t.Parallel()
	for fault, least := range map[string]float64{
		"do: consumer-pause":                         0.9,
		"do: consumer-crash":                         0.9,
		"do: consumer-slow, work: 50ms":              0.7,
		"do: connection-cut, target: c":              0.9,
		"do: connection-cut, target: p":              0.9,
		"do: network-stall":                          0.9,
		"do: network-delay, delay: 200ms, target: p": 0.2,
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			run := play(t, steadyLoad+"consumers: {c: {queue: q, count: 2}}\nfaults: [{at: 500ms, for: 1s, "+fault+"}]", "duration=4s")
			m := run.Messages
			equal(t, "processed and unconfirmed", m.Processed+m.Unknown, 800)
			equal(t, "the verdict", verdict(run), result.Pass)
			if run.Latency.Max < least || run.Faults[0].Recovery == nil || *run.Faults[0].End < 1.5 {
				t.Errorf("the latency reached %v after %+v", run.Latency.Max, run.Faults[0])
			}
		})
	}
}

func TestRecoveryWaitsForTheBacklog(t *testing.T) {
	t.Parallel()
	// 200 pile up, and the consumer has 50 a second to spare until the load ends.
	run := play(t, steadyLoad+"consumers: {c: {queue: q, work: 4ms}}\nfaults: [{at: 1s, for: 1s, do: consumer-pause}]", "duration=7s")
	if got := run.Faults[0].Recovery; got == nil || *got < 2 {
		t.Errorf("recovery is %v, want about 4 s", got)
	}
	never := play(t, steadyLoad+"drain: 100ms\nconsumers: {c: {queue: q, work: 6ms}}\nfaults: [{at: 500ms, for: 2s, do: consumer-pause}]")
	equal(t, "the recovery of a consumer that never catches up", never.Faults[0].Recovery, nil)
}

func TestReplayBringsBackWhatAnOutageParked(t *testing.T) {
	t.Parallel()
	run := play(t, steadyLoad+`
consumers: {c: {queue: q, fail: {poison: 2%}, strategy: {type: ladder, delays: [100ms]}}}
faults: [{at: 500ms, for: 1s, do: dependency-outage}]
replays: {back: {from: q.dlq, to: q, at: 4s, rate: 200}}`)
	poison := run.Poison.Messages
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 600, Processed: 600 - poison, Parked: poison})
	if deepest := *run.Queues["q.dlq"].MaxDepth; deepest < 100 || run.Faults[0].Late.Count < 100 {
		t.Errorf("the outage parked %d, across %+v", deepest, run.Faults[0].Late)
	}
}

func TestAPurgeIsReportedAsExactlyThatLoss(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"classic", "quorum"} {
		cluster, queue, purged := brokertest.Shared(t), "purged-"+kind, 0
		options := optionsFor(t, cluster)
		options.Observe = at(result.Counting, func() {
			var err error
			purged, err = bystander(t, cluster).QueuePurge(brokerName(t, cluster, queue+".dlq"), false)
			must(t, err)
		})
		run := playWith(t.Context(), t, plan(t, strings.ReplaceAll(`
queues: {Q: {type: `+kind+`}}
publishers: {p: {to: Q, rate: max, messages: 1000}}
consumers: {c: {queue: Q, fail: {poison: 30%}}}`, "Q", queue)), options)
		equal(t, "purged", int64(purged), run.Poison.Messages)
		equal(t, "the ledger", run.Messages, result.Ledger{Published: 1000, Processed: 1000 - int64(purged), Lost: int64(purged)})
	}
}

func TestExecIsUndoneOnEveryExit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command string
		fails   bool
	}{"the run ends first": {"[echo, s3cret]", false}, "the command fails": {"[sh, -c, 'echo s3cret; exit 1']", true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			undone := filepath.Join(t.TempDir(), "undone")
			run, err := runner.Run(t.Context(), plan(t, steadyLoad+"drain: 1s\nfaults: [{at: 1s, for: 1h, do: exec, command: "+c.command+", undo: [touch, '"+undone+"']}]"),
				sharedOptions(t))
			equal(t, "failed", err != nil, c.fails)
			_, err = os.Stat(undone)
			must(t, err)
			if strings.Contains(run.Expanded+run.Stopped, "s3cret") {
				t.Error("the result holds a command's arguments")
			}
		})
	}
}

func TestAnInterruptDoesNotHideAFailedUndo(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	options := sharedOptions(t)
	options.Observe = func(p result.Progress) {
		if p.Run != nil && len(p.Run.Faults) > 0 {
			interrupt()
		}
	}
	_, err := runner.Run(ctx, plan(t, steadyLoad+"faults: [{at: 0s, for: 1h, do: exec, command: ['true'], undo: ['false']}]"), options)
	if err == nil || !strings.Contains(err.Error(), "undoing it") {
		t.Errorf("the error is %v", err)
	}
}

func TestAFaultLastsForAsLongAsItBites(t *testing.T) {
	t.Parallel()
	// With no republish to strike in the middle of, the crash comes at the end of its window.
	crash := play(t, steadyLoad+"consumers: {c: {queue: q, strategy: {type: ladder, delays: [1s]}}}\nfaults: [{at: 1s, do: consumer-crash}]").Faults[0]
	if lasted := *crash.End - crash.At; lasted < 0.25 {
		t.Errorf("the crash ended after %v s, before it had struck", lasted)
	}
	// The short slowing ends within the long one, which lets one attempt through a second.
	run := play(t, steadyLoad+"drain: 0s\nconsumers: {c: {queue: q}}\n"+
		"faults: [{at: 0s, for: 1m, do: consumer-slow, work: 1s}, {at: 500ms, for: 100ms, do: consumer-slow, work: 10ms}]")
	if run.Messages.Processed > 300 {
		t.Errorf("%d of 600 were processed", run.Messages.Processed)
	}
}
