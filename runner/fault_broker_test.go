package runner_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/judge"
	"dlxbench/result"
	"dlxbench/runner"
)

// safeTopology loses nothing, by the broker's own guarantees.
const safeTopology = `
queues:
  q: {type: quorum, delivery_limit: 100, overflow: reject-publish, dead_letter: {queue: d, at_least_once: true}}
  w: {type: quorum, ttl: 300ms, overflow: reject-publish, dead_letter: {queue: q, at_least_once: true}}
  d: {type: quorum}
consumers:
  c: {queue: q, count: 3, work: 1ms, fail: {poison: 5%, transient: 10%}, on_failure: {steps: [{times: 2, do: republish, to: w}, {do: reject}]}}
publishers: {p: {to: q, rate: 200, count: 2}}
`

func TestKillLosesOnlyWhatTheBrokerDoesNotGuarantee(t *testing.T) {
	t.Parallel()
	// One node dies once, under three runs at the same time.
	cluster := brokertest.Own(t, broker.Options{})
	const kill = "duration: 16s\nfaults: [{at: 3s, for: 1s, do: broker-kill}]\n"
	var runs [3]*result.Run
	var playing, started sync.WaitGroup
	started.Add(len(runs))
	for i, text := range []string{
		kill + safeTopology,
		"duration: 16s\nqueues: {q: {type: quorum}}\npublishers: {p: {to: q, rate: 200}}\nconsumers: {c: {queue: q, fail: {poison: 20%}}}",
		"duration: 16s\nqueues: {q: {}}\npublishers: {p: {to: q, rate: 200, persistent: false}}",
	} {
		p, options := plan(t, text), optionsFor(t, cluster)
		options.Observe = at(result.Publishing, func() { started.Done(); started.Wait() })
		options.Patience = 2 * time.Minute
		playing.Go(func() { runs[i] = playWith(t.Context(), t, p, options) })
	}
	playing.Wait()
	safe, atMostOnce, transient := runs[0], runs[1], runs[2]
	equal(t, "lost with at_least_once", safe.Messages.Lost, 0)
	equal(t, "pending, had a consumer stayed away", safe.Messages.Pending, 0)
	for _, loss := range atMostOnce.Losses {
		equal(t, "the last move of the lost", atMostOnce.Flows[loss.Flow].Move, result.MoveReject)
	}
	if lost := transient.Messages.Lost; lost < 200 || lost+transient.Messages.Pending+transient.Messages.Unknown != transient.Messages.Published {
		t.Errorf("the transient backlog ended as %+v", transient.Messages)
	}
	t.Logf("%+v, %+v, %+v", safe.Messages, atMostOnce.Messages, transient.Messages)
}

func TestFreezeAlarmAndABrokerThatNeverReturns(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Own(t, broker.Options{})
	const consumed = steadyLoad + "consumers: {c: {queue: q}}\n"

	frozen := playWith(t.Context(), t, plan(t, consumed+"faults: [{at: 1s, for: 3s, do: broker-freeze}]", "duration=6s", "publishers.p.rate=2000", "publishers.p.in_flight=100"), optionsFor(t, cluster))
	// Half of the messages fell due in the freeze, evenly; the slowest hundredth in its first 60 ms.
	if l := frozen.Latency; l.Max < 3 || l.P99 < 2.9 || frozen.Messages.Lost > 0 {
		t.Errorf("a freeze of 3 s gave a maximum of %v, a p99 of %v and %+v", l.Max, l.P99, frozen.Messages)
	}

	alarmed := playWith(t.Context(), t, plan(t, consumed+"faults: [{at: 0s, for: 2s, do: memory-alarm}]", "duration=8s"), optionsFor(t, cluster))
	if alarmed.Publish.Blocked < 1.5 || alarmed.Messages.Lost > 0 {
		t.Errorf("an alarm of 2 s blocked for %v, with %+v", alarmed.Publish.Blocked, alarmed.Messages)
	}

	options := optionsFor(t, cluster)
	options.Patience = 2 * time.Second
	options.Observe = func(p result.Progress) {
		if p.Run != nil && p.Run.Messages.Processed > 0 {
			must(t, cluster.Kill(1))
		}
	}
	gone, err := runner.Run(t.Context(), plan(t, consumed, "duration=1h", "consumers.c.work=20ms"), options)
	if err == nil || !strings.Contains(err.Error(), "stopped answering") {
		t.Fatalf("the error is %v", err)
	}
	judge.Run(gone)
	checkLedger(t, gone)
	equal(t, "the verdict", gone.Verdict, result.Unknown)
	equal(t, "lost", gone.Messages.Lost, 0)
}
