package runner_test

import (
	"slices"
	"strings"
	"testing"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/rabbit"
	"dlxbench/result"
	"dlxbench/runner"
)

func sharedVersion(t *testing.T) rabbit.Version {
	text, err := runner.BrokerVersion(t.Context(), sharedOptions(t).Endpoints)
	must(t, err)
	version, _ := rabbit.ParseVersion(text)
	return version
}

func says(t *testing.T, run *result.Run, code, text string) {
	t.Helper()
	if !slices.ContainsFunc(run.Findings, func(f result.Finding) bool { return f.Code == code && strings.Contains(f.Message, text) }) {
		t.Errorf("no finding %s says %q: %+v", code, text, run.Findings)
	}
}

func TestDelayedRetryIsTimedAndCountedOrElseRefused(t *testing.T) {
	t.Parallel()
	const scenario = "queues: {q: {type: quorum}}" + burstToQ + "\nconsumers: {c: {queue: q, fail: {poison: 100%}, strategy: {type: delayed-retry, delay: 200ms, max: 500ms}}}"
	if !sharedVersion(t).DelaysRetries() {
		if run, err := runner.Run(t.Context(), plan(t, scenario), sharedOptions(t)); run != nil || err == nil || !strings.Contains(err.Error(), "needs RabbitMQ 4.3") {
			t.Errorf("an older broker gives %v", err)
		}
		return
	}
	run := play(t, scenario)
	delay := run.Delays["q"]
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 100, Parked: 100})
	equal(t, "waits, and the least and greatest nominal", [3]float64{float64(delay.Late.Count), delay.Nominal.Min, delay.Nominal.Max}, [3]float64{300, 0.2, 0.5})
	equal(t, "any over a millisecond early", delay.Late.Min < -0.001, false)

	long := play(t, scenario, "consumers.c.strategy.delay=1h", "consumers.c.strategy.max=1h", "consumers.c.fail={transient: 100%}")
	equal(t, "the ledger of a wait beyond the drain", long.Messages, result.Ledger{Published: 100, Pending: 100})
	equal(t, "what decides it", deciding(long), result.GoodPending)
}

func TestANackCountsTowardTheDeliveryLimitOnlyBefore43(t *testing.T) {
	t.Parallel()
	run := play(t, "drain: 2s\nqueues: {q: {type: quorum, delivery_limit: 3, dead_letter: {queue: d}}, d: {}}"+burstToQ+
		"\nconsumers: {c: {queue: q, work: 1ms, fail: {poison: 100%}, strategy: requeue}}")
	if sharedVersion(t).CountsNacks() {
		equal(t, "parked", run.Messages.Parked, 100)
		return
	}
	equal(t, "pending", run.Messages.Pending, 100)
	says(t, run, result.PoisonLoop, "requeue with basic.reject")
}

func TestAConsumerThatTimesOutSubscribesAgain(t *testing.T) {
	t.Parallel()
	var options runner.Options
	if sharedVersion(t) >= rabbit.V4_3 {
		options = sharedOptions(t)
	} else { // these look only once a minute
		options = optionsFor(t, brokertest.Own(t, broker.Options{Settings: []string{"{channel_tick_interval, 200}"}}))
	}
	run := playWith(t.Context(), t, plan(t, `
queues: {q: {type: quorum, consumer_timeout: 1s}}
publishers: {p: {to: q, rate: max, messages: 1}}
consumers: {c: {queue: q, fail: {transient: 100%}, strategy: {type: in-process, delay: 4s}}}`), options)
	equal(t, "processed, and delivered again", run.Messages.Processed == 1 && run.Deliveries.Count > 1, true)
	says(t, run, result.ConsumerTimeout, "subscribed again")
}
