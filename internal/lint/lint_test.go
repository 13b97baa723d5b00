package lint

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"dlxbench/internal/definitions"
	"dlxbench/internal/must"
	"dlxbench/scenarios"
)

func planOf(t *testing.T, text string) *scenarios.Plan {
	t.Helper()
	file := must.Have(scenarios.Parse("test.yaml", []byte("name: test\nduration: 1s\n"+text)))
	return must.Have(file.Plans(scenarios.Options{}))[0]
}

func outline(findings []Finding) string {
	var lines []string
	for _, f := range findings {
		line := strings.Join(slices.Concat([]string{string(f.Certainty), f.Code, f.Queue}, f.Also), " ")
		if f.Versions != "" {
			line += " (" + f.Versions + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestCheckOfAnExport(t *testing.T) {
	const exchanges = "exchanges: {in: {type: topic}, d: {type: direct}, f: {type: fanout}, t: {type: topic}, h: {type: headers}, alt: {type: direct, alternate: f}}\n"
	const a, dlq = "bind: [{exchange: in, key: a}]", "dlq: {bind: [{exchange: d, key: a}]}"
	for _, c := range []struct{ name, queues, want string }{
		{"sound", "w: {" + a + ", dead_letter: {exchange: d}}, " + dlq, ""},
		{"one missing exchange for two queues", "w: {dead_letter: {exchange: x}}, v: {dead_letter: {exchange: x, key: k}}", "certain missing-exchange w v"},
		{"second key unbound", "w: {bind: [{exchange: in, key: a}, {exchange: in, key: b}], dead_letter: {exchange: d}}, " + dlq, "certain unroutable w"},
		{"key fails a hop later", "w: {bind: [{exchange: in, key: b}], dead_letter: {exchange: f}}, wait: {ttl: 1s, bind: [{exchange: f}], dead_letter: {exchange: d}}, " + dlq,
			"certain unroutable wait; unknown unknown-route wait"},
		{"wildcard hides keys", "w: {bind: [{exchange: in, key: 'a.*'}], dead_letter: {exchange: d}}, " + dlq, "unknown unknown-route w"},
		{"no binding hides keys", "w: {dead_letter: {exchange: d}}, " + dlq, "unknown unknown-route w"},
		{"no key could help", "w: {dead_letter: {exchange: d}}", "certain unroutable w"},
		{"wider pattern covers", "w: {bind: [{exchange: in, key: 'a.*'}], dead_letter: {exchange: t}}, dlq: {bind: [{exchange: t, key: 'a.#'}]}", ""},
		{"narrower pattern does not", "w: {bind: [{exchange: in, key: 'a.#'}], dead_letter: {exchange: t}}, dlq: {bind: [{exchange: t, key: 'a.*'}]}", "unknown unknown-route w"},
		{"alternate catches the rest", "w: {dead_letter: {exchange: alt}}, dlq: {bind: [{exchange: alt, key: a}]}, rest: {bind: [{exchange: f}]}", ""},
		{"headers are hidden", "w: {" + a + ", dead_letter: {exchange: h}}, dlq: {bind: [{exchange: h, arguments: {k: v}}]}", "unknown unknown-route w"},
		{"retry loop with a reject", "w: {dead_letter: {queue: wait}}, wait: {ttl: 1s, dead_letter: {queue: w}}", ""},
		{"work queue with a TTL", "w: {ttl: 9s, dead_letter: {queue: wait}}, wait: {ttl: 1s, dead_letter: {queue: w}}", "certain expiry-cycle w wait"},
		{"cycle with a changed key", "w: {ttl: 9s, bind: [{exchange: in, key: a}, {exchange: in, key: b}], dead_letter: {exchange: d}}, dlq: {bind: [{exchange: d, key: b}]}, " +
			"wait: {ttl: 1s, bind: [{exchange: d, key: a}], dead_letter: {exchange: in, key: b}}", "certain expiry-cycle w wait"},
		{"cycle that leaves a copy", "w: {ttl: 9s, bind: [{exchange: f}], dead_letter: {exchange: f}}, copy: {bind: [{exchange: f}]}", "possible expiry-cycle w"},
		{"retention", "w: {dead_letter: {queue: dlq}}, v: {dead_letter: {queue: dlq}}, dlq: {ttl: 1h}", "deliberate dlq-discards dlq"},
		{"full DLQ refuses", "w: {dead_letter: {queue: dlq}}, dlq: {max_length: 5, overflow: reject-publish}", "deliberate dlq-discards dlq"},
		{"DLQ is deleted", "w: {dead_letter: {queue: dlq}}, dlq: {expires: 1h}", "possible queue-expired dlq"},
		{"own delivery limit", "w: {type: quorum, delivery_limit: 3}", "certain delivery-limit-drop w"},
		{"limit that stands for none", "w: {type: quorum, delivery_limit: 50000}", "possible delivery-limit-drop w"},
		{"delivery limit into a wait queue", "wait: {ttl: 1s, dead_letter: {queue: w}}, w: {type: quorum, delivery_limit: 3, dead_letter: {queue: wait}}", "certain expiry-cycle w wait"},
		{"default limit into a wait queue", "wait: {ttl: 1s, dead_letter: {queue: w}}, w: {type: quorum, dead_letter: {queue: wait}}", "possible expiry-cycle w wait"},
		{"no limit into a wait queue", "wait: {ttl: 1s, dead_letter: {queue: w}}, w: {type: quorum, delivery_limit: -1, dead_letter: {queue: wait}}", ""},
		{"full quorum DLQ", "w: {dead_letter: {queue: dlq}}, dlq: {type: quorum, delivery_limit: -1, max_length: 5, overflow: reject-publish}", "possible limit-not-enforced dlq"},
		{"pattern on a direct exchange", "w: {" + a + ", dead_letter: {exchange: d}}, v: {dead_letter: {exchange: d, key: b}}, dlq: {bind: [{exchange: d, key: '*'}]}", "certain unroutable w v"},
		{"pattern on a direct exchange, keys hidden", "w: {dead_letter: {exchange: d}}, dlq: {bind: [{exchange: d, key: '#'}]}", "possible unroutable w"},
		{"fanout bound by keys", "w: {dead_letter: {exchange: f}}, x: {bind: [{exchange: f, key: x}]}, y: {bind: [{exchange: f, key: y}]}", "possible fanout-ignores-keys w"},
		{"shared fanout with one DLQ", "w: {dead_letter: {exchange: f, key: w}}, v: {dead_letter: {exchange: f, key: v}}, dlq: {bind: [{exchange: f, key: w}, {exchange: f, key: v}]}, audit: {bind: [{exchange: f}]}", ""},
		{"DLX that nothing uses", "w: {ttl: 1h}, v: {max_length: 9}, w.dlq: {ttl: 9h, bind: [{exchange: t, key: a}]}", "possible unused-dlx w v"},
		{"ordinary exchange beside a TTL", "w: {ttl: 1h}, deadlines: {bind: [{exchange: t, key: a}]}", ""},
		{"idle DLX and no discard", "w: {}, w.dlq: {ttl: 9h, bind: [{exchange: t, key: a}]}", ""},
		{"retry through a shared exchange", "w: {bind: [{exchange: f}], dead_letter: {queue: wait}}, v: {bind: [{exchange: f}]}, wait: {ttl: 1s, dead_letter: {exchange: f}}", "possible retry-fans-out w"},
		{"delayed broadcast", "w: {bind: [{exchange: f}]}, v: {bind: [{exchange: f}]}, wait: {ttl: 1s, dead_letter: {exchange: f}}", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := planOf(t, exchanges+"queues: {"+c.queues+"}\npublishers: {p: {to: w, rate: 1}}")
			plan.Publishers = nil
			if got := outline(Export(definitions.VHost{Plan: plan, Version: "4.2.5"})); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCheckSaysWhatTheExportLeavesOpen(t *testing.T) {
	quorum := &scenarios.Plan{Queues: []scenarios.Queue{{Name: "w", Type: scenarios.Quorum, Durable: true}}}
	via := func(kind scenarios.ExchangeType) *scenarios.Plan {
		return &scenarios.Plan{
			Exchanges: []scenarios.Exchange{{Name: "x", Type: kind}},
			Queues:    []scenarios.Queue{{Name: "w", Type: scenarios.Classic, Durable: true, DeadLetter: &scenarios.DeadLetter{Exchange: "x"}}},
		}
	}
	for i, c := range []struct {
		vhost definitions.VHost
		want  string
	}{
		{definitions.VHost{Plan: quorum, Version: "3.13.7"}, ""},
		{definitions.VHost{Plan: quorum, Version: "4.0.1"}, "possible delivery-limit-drop w"},
		{definitions.VHost{Plan: quorum}, "possible delivery-limit-drop w (from 4.0)"},
		{definitions.VHost{Plan: via("x-delayed-message")}, "unknown unknown-route w"},
		{definitions.VHost{Plan: via(scenarios.Direct), QueueDoubts: map[string]string{"w": "why"}}, "unknown unknown-route w"},
		{definitions.VHost{Plan: via(scenarios.Direct), ExchangeDoubts: map[string]string{"x": "why"}}, "unknown unknown-route w"},
	} {
		if got := outline(Export(c.vhost)); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestCheckOfRetries(t *testing.T) {
	const park, toWait = "{do: republish, to: dlq}", "dead_letter: {queue: wait}"
	for _, c := range []struct{ queue, fail, counter, steps, want string }{
		{toWait, "poison", "x-death", "{times: 3, do: reject}, " + park, ""},
		{toWait, "poison", "header", "{times: 3, do: reject}, " + park, "certain unbounded-retry w"},
		{toWait, "transient", "header", "{times: 3, do: reject}, " + park, "possible unbounded-retry w"},
		{toWait, "poison", "x-death-length", "{times: 2, do: reject}, " + park, ""},
		{toWait, "poison", "x-death", "{do: reject}", "certain unbounded-retry w"},
		{"", "poison", "redelivered", "{times: 1, do: requeue}, " + park, ""},
		{"", "poison", "redelivered", "{times: 2, do: requeue}, " + park, "certain unbounded-retry w"},
		{"type: quorum", "poison", "x-delivery-count", "{times: 2, do: requeue}, " + park, "certain unbounded-retry w (from 4.3)"},
		{"type: quorum", "poison", "x-delivery-count", "{times: 2, do: requeue, with: reject}, " + park, ""},
		{"type: quorum, dead_letter: {queue: dlq}", "poison", "x-acquired-count", "{times: 2, do: requeue}, " + park,
			"possible unsupported-setting w (before 4.3); possible unbounded-retry w (before 4.0)"},
		{"", "poison", "memory", "{times: 200, do: requeue}, " + park, ""},
		{"", "poison", "memory", "{times: 3, do: crash}, {do: reject}", "certain unbounded-retry w"},
		{"", "poison", "memory", "{times: 2, do: requeue}, {do: crash}, " + park, "certain unbounded-retry w"},
		{"type: quorum, delivery_limit: 2, dead_letter: {queue: dlq}", "poison", "memory", "{times: 3, do: crash}, {do: reject}", ""},
		{"", "transient", "header", "{do: requeue}", ""},
		{"type: quorum", "poison", "header", "{do: requeue}", "certain poison-loop w (from 4.3); possible delivery-limit-drop w (4.0 to 4.2); possible poison-loop w (before 4.0)"},
		{"type: quorum", "poison", "header", "{do: requeue, with: reject}", "certain delivery-limit-drop w (from 4.0); possible poison-loop w (before 4.0)"},
		{"type: quorum, delivery_limit: 2", "poison", "header", "{do: requeue}", "certain poison-loop w (from 4.3); deliberate delivery-limit-drop w (before 4.3)"},
		{"type: quorum, delivery_limit: 2, " + toWait, "poison", "header", "{do: requeue}", "certain poison-loop w (from 4.3); possible expiry-cycle w wait (before 4.3)"},
		{"type: quorum, delivery_limit: 2, " + toWait, "poison", "header", "{do: requeue, with: reject}", "certain expiry-cycle w wait"},
		{"type: quorum, delivery_limit: 2, " + toWait, "poison", "memory", "{times: 4, do: requeue, with: reject}, {do: reject}", "certain expiry-cycle w"},
		{"dead_letter: {exchange: x}", "poison", "header", park, "possible missing-exchange w"},
	} {
		plan := planOf(t, fmt.Sprintf(`queues: {w: {%s}, wait: {ttl: 1s, dead_letter: {queue: w}}, dlq: {}}
publishers: {p: {to: w, rate: 1}}
consumers: {c: {queue: w, fail: {%s: 1%%}, on_failure: {counter: %s, steps: [%s]}}}`, c.queue, c.fail, c.counter, c.steps))
		if got := outline(Scenario(plan)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestACounterInMemoryHasItsOwnAdvice(t *testing.T) {
	findings := Scenario(planOf(t, `queues: {w: {dead_letter: {queue: dlq}}, dlq: {}}
publishers: {p: {to: w, rate: 1}}
consumers: {c: {queue: w, fail: {poison: 1%}, on_failure: {counter: memory, steps: [{times: 3, do: crash}, {do: reject}]}}}`))
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "memory never reads more than 0. A crash wipes") {
		t.Errorf("got %+v", findings)
	}
}

func TestCheckOfBundledScenarios(t *testing.T) {
	const loopAndDrop = "requeue: certain poison-loop orders | drop: deliberate failures-dropped orders"
	want := map[string]string{
		"all-strategies": loopAndDrop + " | backoff: possible head-of-line orders.retry",
		"broker-cost": loopAndDrop + " | backoff: possible head-of-line orders.retry | quorum-requeue: certain poison-loop orders | " +
			"quorum-drop: deliberate failures-dropped orders | quorum-backoff: possible head-of-line orders.retry",
		"consumer-crash": "auto-ack: possible ack-before-done orders | ack-first: possible ack-before-republish orders",
		"head-of-line":   "one-queue: possible head-of-line wait",
		"native-retry":   "delayed-retry: possible unsupported-setting orders (before 4.3)",
		"retry-storm":    "jittered-backoff: possible head-of-line orders.retry",
		"fanout-dlx":     loopAndDrop, "requeue-vs-dlx": loopAndDrop,
		"delay-exchange":   "as-written: certain unroutable WorkQueue; possible ack-before-done WorkQueue",
		"direct-dlx-retry": "as-written: certain unbounded-retry order-queue | headers-copied: certain unbounded-retry order-queue (from 4.0)",
		"dlq-growth":       "capped: deliberate dlq-discards orders.dlq",
		"wait-queue":       "as-written: certain missing-exchange orders.processing | exchange-declared: certain unbounded-retry orders.processing",
	}
	for _, entry := range scenarios.Bundled() {
		file := must.Have(scenarios.Parse(entry.Name, must.Have(scenarios.Source(entry.Name))))
		var found []string
		for _, plan := range must.Have(file.Plans(scenarios.Options{Nodes: file.Nodes})) {
			if text := outline(Scenario(plan)); text != "" {
				found = append(found, plan.Variant+": "+text)
				if strings.Contains(text, "certain") && plan.Expect != "fail" {
					t.Errorf("%s: variant %s is not expected to fail, and has %s", entry.Name, plan.Variant, text)
				}
			}
		}
		if got := strings.Join(found, " | "); got != want[entry.Name] {
			t.Errorf("%s: got %q, want %q", entry.Name, got, want[entry.Name])
		}
	}
}

// A graph that took each queue to each other one would run out of steps, and say unknown.
func TestCheckFollowsEveryRouteOfALargeSharedExchange(t *testing.T) {
	for _, kind := range []scenarios.ExchangeType{scenarios.Fanout, scenarios.Topic} {
		plan := &scenarios.Plan{Exchanges: []scenarios.Exchange{{Name: "in", Type: scenarios.Direct}, {Name: "dlx", Type: kind}}}
		for i := range 2000 {
			name := fmt.Sprint("q", i)
			plan.Queues = append(plan.Queues,
				scenarios.Queue{
					Name: name, Type: scenarios.Classic, Durable: true, TTL: new(time.Second), DeadLetter: &scenarios.DeadLetter{Exchange: "dlx"},
					Bind: []scenarios.Binding{{Exchange: "in", Key: name}},
				},
				scenarios.Queue{Name: name + ".dlq", Type: scenarios.Classic, Durable: true, Bind: []scenarios.Binding{{Exchange: "dlx", Key: "#"}, {Exchange: "dlx", Key: name}}})
		}
		if got := outline(Export(definitions.VHost{Plan: plan})); got != "" {
			t.Errorf("%s: got %.200q", kind, got)
		}
	}
}
