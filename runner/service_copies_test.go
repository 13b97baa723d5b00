package runner_test

import (
	"testing"

	"dlxbench/result"
)

func TestCopiesThatMeetInOneQueueStayApart(t *testing.T) {
	t.Parallel()
	const topology = `
drain: 30s
exchanges: {all: {type: fanout}}
queues: {orders: {bind: [{exchange: all}]}, second: {bind: [{exchange: all}]}, rescue: {}}
publishers: {shop: {to: {exchange: all}, rate: max, messages: 20}}
`
	atOnce(t, map[string]string{
		"the queue of the other copy": `
services: {a: {queue: orders, command: [PUPPET, no-declare, call, park=second], fail: {transient: 100%}}}
consumers: {c: {queue: second}}`,
		"a third queue": `
services:
  a: {queue: orders, command: [PUPPET, no-declare, call, park=rescue], fail: {transient: 100%}}
  b: {queue: second, command: [PUPPET, no-declare, second, call, park=rescue], fail: {transient: 100%}}
consumers: {c: {queue: rescue, prefetch: 40, work: 30ms}}`,
	}, func(t *testing.T, takers string) {
		equal(t, "the ledger", playService(t, topology+takers).Messages, result.Ledger{Published: 40, Processed: 40})
	})
}
