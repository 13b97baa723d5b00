package lint

import (
	"strings"
	"testing"
	"time"

	"dlxbench/internal/definitions"
	"dlxbench/scenarios"
)

func TestCheckOfAScenarioOnAVersion(t *testing.T) {
	const (
		poison  = "fail: {poison: 1%}, "
		back    = "dead_letter: {queue: w}"
		ladder  = "w: {}, a: {ttl: 1s, dead_letter: {queue: b}}, b: {ttl: 1s, " + back + "}"
		quorum  = "type: quorum, dead_letter: {queue: dlq}"
		requeue = "fail: {transient: 1%}, on_failure: {steps: [{do: requeue}]}"
	)
	steps := func(first string) string {
		return "on_failure: {steps: [{times: 3, " + first + "}, {do: republish, to: dlq}]}"
	}
	declared := poison + steps("do: republish, to: a, declare: true")
	for _, c := range []struct{ name, version, queues, consumer, want, says string }{
		{"copied x-death", "", ladder, poison + steps("do: republish, to: a"), "possible expiry-cycle w (before 4.0)", "drop x-death"},
		{"copied x-death, failing twice", "3.13.7", ladder, "fail: {transient: 1%, times: 2}, " + steps("do: republish, to: a"), "certain expiry-cycle w", "fails 2 times"},
		{"copied x-death, failing once", "3.13.7", ladder, "fail: {transient: 1%}, " + steps("do: republish, to: a"), "possible expiry-cycle w", ""},
		{"dropped x-death", "3.13.7", ladder, poison + steps("do: republish, to: a, headers: drop"), "", ""},
		{"retry to all subscribers", "4.3", "w: {bind: [{exchange: f}]}, v: {bind: [{exchange: f}]}, a: {ttl: 1s, dead_letter: {exchange: f}}", poison + steps("do: republish, to: a"), "certain retry-fans-out w", `copy in "all", "v"`},
		{"tap on the way to the wait queue", "4.3", "w: {}, tap: {bind: [{exchange: g}]}, a: {ttl: 1s, bind: [{exchange: g}], " + back + "}", poison + steps("do: republish, to: {exchange: g, key: k}"), "", ""},
		{"at least once to nowhere", "4.3", "w: {type: quorum, overflow: reject-publish, dead_letter: {queue: dlq, at_least_once: true}}, v: {type: quorum, ttl: 1s, overflow: reject-publish, bind: [{exchange: f}], dead_letter: {exchange: '', key: typo, at_least_once: true}}",
			"", "certain unroutable v", `pile up there, since it dead-letters at least once. No queue is named "typo"`},
		{"backoff", "4.3", "w: {}", poison + "strategy: {type: backoff, delay: 1s, retries: 2}", "possible head-of-line w.retry", `1s in "w.retry" is late behind one that waits 2s`},
		{"backoff that does not grow", "4.3", "w: {}", poison + "strategy: {type: backoff, delay: 1s, max: 1s, retries: 2}", "", ""},
		{"wait queue expires", "4.3", "w: {}, a: {ttl: 100ms, expires: 500ms, " + back + "}", poison + steps("do: republish, to: a"), "certain queue-expired a", ""},
		{"declared again", "4.3", "w: {}, a: {ttl: 100ms, expires: 500ms, " + back + "}", declared, "", ""},
		{"declared again, long TTL", "4.3", "w: {}, a: {ttl: 1s, expires: 500ms, " + back + "}", declared, "possible queue-expired a", "TTL below"},
		{"declared again, quorum", "4.3", "w: {}, a: {type: quorum, ttl: 100ms, expires: 500ms, " + back + "}", declared, "certain queue-expired a", "nor a declare"},
		{"ack first", "4.3", "w: {}", poison + "on_failure: {steps: [{do: republish, to: dlq, order: ack-first}]}", "possible ack-before-republish w", ""},
		{"auto-ack", "4.3", "w: {}", "ack: auto", "possible ack-before-done w", ""},
		{"holds add up", "", "w: {}", poison + steps("do: hold, for: 11m"), "possible consumer-timeout w (before 4.3)", "33m0s"},
		{"holds of poison", "4.3", "w: {" + quorum + "}", poison + steps("do: hold, for: 11m"), "certain consumer-timeout w", ""},
		{"one hold fits", "4.2", "w: {}", "prefetch: 1, fail: {transient: 1%}, " + steps("do: hold, for: 11m"), "", ""},
		{"prefetch times work", "", "w: {consumer_timeout: 1m, " + quorum + "}", "prefetch: 100, work: 1s", "possible consumer-timeout w", "1m40s"},
		{"prefetch times the mean", "", "w: {consumer_timeout: 2m, " + quorum + "}", "prefetch: 1000, work: {p50: 100ms, p99: 1600ms}", "possible consumer-timeout w", "3m31."},
		{"the tail of a spread", "", "w: {consumer_timeout: 1m, " + quorum + "}", "prefetch: 1, work: {p50: 1s, p99: 16s}", "possible consumer-timeout w", "1m24.1"},
		{"p99 of a spread", "", "w: {consumer_timeout: 1m, " + quorum + "}", "work: {p50: 1s, p99: 2m}", "certain consumer-timeout w", "one message in a hundred"},
		{"a spread that fits", "", "w: {consumer_timeout: 2m, " + quorum + "}", "prefetch: 10, work: {p50: 1s, p99: 16s}", "", ""},
		{"classic timeout", "", "w: {consumer_timeout: 1m}", "", "certain unsupported-setting w (from 4.3)", "refuses"},
		{"transient queue", "", "w: {durable: false}", "", "certain unsupported-setting w (from 4.3)", "denies"},
		{"transient queue on 4.2", "4.2.5", "w: {durable: false}", "", "", ""},
		{"delayed retry on 4.2", "4.2.5", "w: {delayed_retry: {min: 1s}, " + quorum + "}", requeue, "certain unsupported-setting w", "needs RabbitMQ 4.3"},
		{"nack is not delayed", "4.3", "w: {delayed_retry: {type: failed, min: 1s}, " + quorum + "}", requeue, "possible retry-not-delayed w", "delays only basic.reject"},
		{"nack is delayed", "4.3", "w: {delayed_retry: {type: returned, min: 1s}, " + quorum + "}", requeue, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := ScenarioOn(planOf(t, "exchanges: {f: {type: fanout}, g: {type: fanout}}\nqueues: {dlq: {}, all: {bind: [{exchange: f}]}, "+c.queues+
				"}\npublishers: {p: {to: w, rate: 1}, q: {to: {exchange: f, key: k}, rate: 1}}\nconsumers: {c: {queue: w, "+c.consumer+"}}"), c.version)
			if got := outline(findings); got != c.want {
				t.Fatalf("got %q, want %q", got, c.want)
			}
			if c.says != "" && !strings.Contains(findings[0].Message, c.says) {
				t.Errorf("%q does not say %q", findings[0].Message, c.says)
			}
		})
	}
}

func TestDelayedRetryWithDropHeadHangsFrom43(t *testing.T) {
	for overflow, want := range map[scenarios.Overflow]string{
		"":                      "certain queue-hangs w (from 4.3); possible unsupported-setting w (before 4.3)",
		scenarios.RejectPublish: "possible unsupported-setting w (before 4.3)",
	} {
		plan := &scenarios.Plan{Queues: []scenarios.Queue{{
			Name: "w", Type: scenarios.Quorum, Durable: true, DeliveryLimit: new(int64(-1)), MaxLength: new(int64(5)), Overflow: overflow,
			DelayedRetry: &scenarios.DelayedRetry{Type: scenarios.AllReturns, Min: time.Second, Max: time.Second},
		}}}
		if got := outline(Export(definitions.VHost{Plan: plan})); got != want {
			t.Errorf("overflow %q: got %q, want %q", overflow, got, want)
		}
	}
}
