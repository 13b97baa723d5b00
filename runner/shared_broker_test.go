package runner_test

import (
	"slices"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
)

func TestRunTouchesNothingOfTheBrokersOwner(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Own(t, broker.Options{})
	owner := bystander(t, cluster)
	must(t, owner.ExchangeDeclare("graveyard", "fanout", true, false, false, false, nil))
	// The owner's queues have the names that the scenario uses.
	for queue, exchange := range map[string]string{"caught": "graveyard", "q": "amq.fanout", "elsewhere": "graveyard"} {
		_, err := owner.QueueDeclare(queue, true, false, false, false, nil)
		must(t, err)
		must(t, owner.QueueBind(queue, "", exchange, false, nil))
	}
	must(t, owner.Publish("", "q", false, false, amqp.Publishing{Body: []byte("the owner's")}))
	ctl(t, cluster, "set_policy", "all", ".*", `{"dead-letter-exchange":"graveyard","alternate-exchange":"graveyard"}`)
	state := func() string {
		return sortedLines(ctl(t, cluster, "list_queues", "-s", "name", "messages")) + sortedLines(ctl(t, cluster, "list_exchanges", "-s", "name"))
	}
	before := state()

	run := playWith(t.Context(), t, plan(t, `
exchanges: {x: {type: direct}}
queues:
  q: {bind: [{exchange: amq.fanout}]}
  quorum: {type: quorum}
  expiring: {ttl: 1ms}
  raw: {ttl: 1ms, arguments: {x-dead-letter-exchange: graveyard}}
publishers:
  rejected: {to: {exchange: amq.fanout}, rate: max, messages: 10}
  quorum: {to: quorum, rate: max, messages: 10}
  expired: {to: expiring, rate: max, messages: 10}
  raw: {to: raw, rate: max, messages: 10}
  unroutable: {to: {exchange: x, key: k}, rate: max, messages: 10}
  by-name: {to: {exchange: "", key: elsewhere}, rate: max, messages: 10}
consumers:
  c: {queue: q, fail: {poison: 100%}, on_failure: {steps: [{do: reject}]}}
  d: {queue: quorum, fail: {poison: 100%}, on_failure: {steps: [{do: reject}]}}`), optionsFor(t, cluster))

	equal(t, "the ledger", run.Messages, result.Ledger{Published: 60, Dropped: 30, Refused: 20, Lost: 10})
	equal(t, "queues in the result", len(run.Queues), 4)
	equal(t, "the broker", state(), before)
	equal(t, "changed by the policy", run.Has(result.PolicyInterference), false)

	ctl(t, cluster, "set_policy", "all", ".*", `{"overflow":"reject-publish"}`)
	shedding := playWith(t.Context(), t, plan(t, "queues: {q: {max_length: 10}}"+burstToQ), optionsFor(t, cluster))
	equal(t, "under a policy's overflow", shedding.Messages, result.Ledger{Published: 100, Pending: 10, Dropped: 90})

	const parking = "publishers: {p: {to: q, rate: max, messages: 50}}\nqueues: {d: {}, q: {dead_letter: {queue: d}, "
	const requeueing = "\nconsumers: {c: {queue: q, fail: {poison: 100%}, on_failure: {steps: [{do: requeue, with: reject}]}}}"
	for policy, scenario := range map[string]string{
		`{"message-ttl":1}`:    parking + "}}",
		`{"message-ttl":50}`:   parking + "ttl: 2s}}",
		`{"max-length":40}`:    parking + "max_length: 45}}",
		`{"delivery-limit":1}`: parking + "type: quorum, delivery_limit: 5}}" + requeueing,
	} {
		ctl(t, cluster, "set_policy", "all", `\.q$`, policy)
		run := playWith(t.Context(), t, plan(t, scenario), optionsFor(t, cluster))
		if !run.Has(result.PolicyInterference) || run.Verdict != result.Unknown {
			t.Errorf("under %s the verdict is %s, with %v", policy, run.Verdict, run.Findings)
		}
	}
}

func sortedLines(text string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(text, "\n")), "\n") + "\n"
}

func TestAPolicysDeadLetterKeyIsNamed(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Shared(t)
	ctl(t, cluster, "set_policy", "rekey", `\.rekeyed$`, `{"dead-letter-routing-key":"other"}`)
	type route struct {
		exchange, queue, others string
		named                   bool
	}
	const rejecting = "\nconsumers: {c: {queue: rekeyed, fail: {poison: 100%}, on_failure: {steps: [{do: reject}]}}}"
	atOnce(t, map[string]route{
		"misrouted":        {"direct", "dead_letter: {exchange: x}", "stray: {bind: [{exchange: x, key: other}]}}" + rejecting, true},
		"lost at a reject": {"direct", "dead_letter: {exchange: x}", "}" + rejecting, true},
		"lost at expiry":   {"direct", "dead_letter: {exchange: x}, ttl: 1ms", "}", true},
		"a key of its own": {"direct", "dead_letter: {exchange: x, key: k}", "}" + rejecting, false},
		"no key matters":   {"fanout", "dead_letter: {exchange: x}", "}" + rejecting, false},
	}, func(t *testing.T, c route) {
		run := playWith(t.Context(), t, plan(t, "exchanges: {in: {type: direct}, x: {type: "+c.exchange+"}}\npublishers: {p: {to: {exchange: in, key: k}, rate: max, messages: 10}}\n"+
			"queues: {rekeyed: {bind: [{exchange: in, key: k}], "+c.queue+"}, dead: {bind: [{exchange: x, key: k}]}, "+c.others), optionsFor(t, cluster))
		named := slices.ContainsFunc(run.Findings, func(f result.Finding) bool {
			return f.Code == result.PolicyInterference && f.Queue == "rekeyed" && strings.Contains(f.Message, "dead-letter-routing-key")
		})
		if named != c.named || c.named == (run.Verdict == result.Pass) {
			t.Errorf("the verdict is %s, with %+v and %v", run.Verdict, run.Messages, run.Findings)
		}
	})
}
