package runner_test

import (
	"maps"
	"testing"

	"dlxbench/result"
	"dlxbench/runner"
)

// The Go example's queues and retry rule, and the example itself.
const (
	someFail      = "fail: {poison: 10%, transient: 40%, times: 2}"
	exampleQueues = "queues: {orders: {}, orders.wait: {ttl: 300ms, dead_letter: {queue: orders}}, orders.failed: {}}\n"
	likeExample   = exampleQueues +
		"consumers: {worker: {queue: orders, prefetch: 10, " + someFail +
		", on_failure: {steps: [{do: republish, to: orders.wait, times: 2}, {do: republish, to: orders.failed}]}}}"
	soundExample = "services: {worker: {command: [EXAMPLE], queue: orders, " + someFail + "}}"
)

func TestAServiceAndItsImitationGiveTheSameLedger(t *testing.T) {
	t.Parallel()
	var runs []*result.Run
	var fates []map[runner.Copy]string
	for _, worker := range []string{soundExample, likeExample} {
		run, fate, err := runner.RunWithFates(t.Context(), plan(t, withPrograms(t, "seed: 7\nwarmup: 0s"+orders+worker)), managedOptions(t))
		must(t, err)
		runs, fates = append(runs, run), append(fates, fate)
	}
	service, imitation := runs[0], runs[1]
	equal(t, "the ledger", service.Messages, imitation.Messages)
	equal(t, "some are parked", service.Messages.Parked > 0, true)
	equal(t, "each fate is the same", maps.Equal(fates[0], fates[1]), true)
	equal(t, "attempts", service.Consumers[0].Attempts, imitation.Consumers[0].Attempts)
	equal(t, "retries", service.Consumers[0].Retries, imitation.Consumers[0].Retries)
	late, lateImitated := service.Delays["orders.wait"].Late, imitation.Delays["orders.wait"].Late
	equal(t, "waits", late.Count, lateImitated.Count)
	t.Logf("median lateness of %d waits: %.2f ms, and imitated %.2f ms", late.Count, late.P50*1000, lateImitated.P50*1000)
}

func TestAServiceAndAnImitationShareAScenario(t *testing.T) {
	t.Parallel()
	atOnce(t, map[string]struct {
		scenario  string
		published int64
	}{
		"each has a copy": {`
duration: 2s
exchanges: {x: {type: fanout}}
queues: {orders: {bind: [{exchange: x}]}, audit: {bind: [{exchange: x}]}}
publishers: {shop: {to: {exchange: x}, rate: 100, template: '{"order": "${id}"}'}}
consumers: {auditor: {queue: audit, ` + someFail + `, strategy: {type: delay, delay: 50ms, retries: 2}}}
`, 400},
		"they compete": {orders + exampleQueues + `consumers:
  rival: {queue: orders, ` + someFail + `, on_failure: {steps: [{do: republish, to: orders.wait, times: 2}, {do: republish, to: orders.failed}]}}
`, 200},
	}, func(t *testing.T, c struct {
		scenario  string
		published int64
	}) {
		run := playService(t, c.scenario+soundExample)
		equal(t, "published", run.Messages.Published, c.published)
		parksOnlyPoison(t, run)
		equal(t, "duplicates", run.Messages.Duplicates, 0)
		for _, consumer := range run.Consumers {
			equal(t, consumer.Name+" worked", consumer.Attempts > 0, true)
		}
	})
}

func TestAServicesOutputDoesNotStandInForAnotherCopy(t *testing.T) {
	t.Parallel()
	run := playService(t, `
exchanges: {x: {type: fanout}}
queues: {audit: {bind: [{exchange: x}], dead_letter: {exchange: nowhere}}, orders: {bind: [{exchange: x}]}}
publishers: {shop: {to: {exchange: x}, rate: 100, messages: 100}}
consumers: {auditor: {queue: audit, fail: {poison: 100%}}}
`+worker("command: [PUPPET, output], done: {publish: amq.fanout}"))
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 200, Processed: 100, Lost: 100})
}

func TestTwoServicesParkTheirCopiesInOneQueue(t *testing.T) {
	t.Parallel()
	run := playService(t, `
exchanges: {x: {type: fanout}}
queues: {orders: {bind: [{exchange: x}]}, second: {bind: [{exchange: x}]}}
publishers: {shop: {to: {exchange: x}, rate: 100, messages: 100, template: x, malformed: {share: 100%, template: 'bad ${id}'}}}
services:
  one: {command: [PUPPET], queue: orders}
  two: {command: [PUPPET, second], queue: second}`)
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 200, Parked: 200})
}
