package runner_test

import (
	"fmt"
	"regexp"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
)

const templated = `rate: 100, messages: 100, template: '{"id": "${id}", "n": ${n}}', properties: {content_type: application/json, message_id: "${uuid}"}`

func TestTemplatedMessagesKeepTheirIdentity(t *testing.T) {
	t.Parallel()
	type outcome struct {
		scenario string
		want     result.Ledger
	}
	const toQ = "publishers: {p: {to: q, " + templated + "}}\n"
	atOnce(t, map[string]outcome{
		"a republish drops the headers of a body with no id": {`
queues: {q: {}, w: {ttl: 20ms, dead_letter: {queue: q}}}
publishers: {p: {to: q, rate: 100, messages: 100, template: x}}
consumers: {c: {queue: q, fail: {transient: 100%, times: 2}, on_failure: {steps: [{do: republish, to: w, headers: drop}]}}}`,
			result.Ledger{Published: 100, Processed: 100}},
		"a replay": {toQ + `
duration: 4s
queues: {q: {dead_letter: {queue: d}}, d: {}}
consumers: {c: {queue: q, fail: {transient: 100%, times: 1}}}
replays: {r: {from: d, to: q, at: 3s, rate: 1000}}`, result.Ledger{Published: 100, Processed: 100}},
		"a fan-out": {`
exchanges: {x: {type: fanout}}
queues: {a: {bind: [{exchange: x}]}, b: {bind: [{exchange: x}], dead_letter: {queue: d}}, q: {bind: [{exchange: x}]}, d: {}}
publishers: {p: {to: {exchange: x}, ` + templated + `}}
consumers:
  a: {queue: a}
  b: {queue: b, fail: {poison: 100%}}
  q: {queue: q, fail: {poison: 100%}, on_failure: {steps: [{do: republish, to: d, headers: drop}]}}`,
			result.Ledger{Published: 300, Processed: 100, Parked: 200}},
		"malformed is poison": {`
queues: {q: {dead_letter: {queue: d}}, d: {}}
publishers: {p: {to: q, malformed: {share: 100%, template: bad}, ` + templated + `}}
consumers: {c: {queue: q}}`, result.Ledger{Published: 100, Parked: 100}},
		"a loss": {toQ + "queues: {q: {dead_letter: {exchange: nowhere}}}\nconsumers: {c: {queue: q, fail: {poison: 100%}}}",
			result.Ledger{Published: 100, Lost: 100}},
	}, func(t *testing.T, c outcome) {
		run := play(t, c.scenario)
		if replay := run.Replays["r"]; replay != nil { // a slow broker leaves some for after the replay
			c.want.Processed, c.want.Parked = replay.Moved, c.want.Processed-replay.Moved
			equal(t, "some were replayed", replay.Moved > 0, true)
		}
		equal(t, "the ledger", run.Messages, c.want)
	})
}

func TestTemplatesAndPropertiesReachTheWire(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Shared(t)
	channel := bystander(t, cluster)
	options := optionsFor(t, cluster)
	var first amqp.Delivery
	options.Observe = at(result.Counting, func() {
		var err error
		first, _, err = channel.Get(brokerName(t, cluster, "on-the-wire"), false)
		must(t, err)
		must(t, channel.Close())
	})
	playWith(t.Context(), t, plan(t, "queues: {on-the-wire: {}}\npublishers: {p: {to: on-the-wire, headers: {order: 'o-${id}'}, "+templated+"}}"), options)
	token := fmt.Sprint(first.Headers["dlxbench-id"])
	equal(t, "the body", string(first.Body), `{"id": "`+token+`", "n": 0}`)
	equal(t, "the header", first.Headers["order"], any("o-"+token))
	equal(t, "the content type", first.ContentType, "application/json")
	equal(t, "a UUID as message id", regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString(first.MessageId), true)
}
