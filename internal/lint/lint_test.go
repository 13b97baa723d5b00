package lint

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"dlxbench/internal/definitions"
	"dlxbench/scenarios"
)

func planOf(t *testing.T, text string) *scenarios.Plan {
	t.Helper()
	file := must(scenarios.Parse("test.yaml", []byte("name: test\nduration: 1s\n"+text)))
	return must(file.Plans(scenarios.Options{}))[0]
}

func outline(findings []Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.Join(slices.Concat([]string{string(f.Certainty), f.Code, f.Queue}, f.Also), " "))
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
	quorum := &scenarios.Plan{Queues: []scenarios.Queue{{Name: "w", Type: scenarios.Quorum}}}
	via := func(kind scenarios.ExchangeType) *scenarios.Plan {
		return &scenarios.Plan{
			Exchanges: []scenarios.Exchange{{Name: "x", Type: kind}},
			Queues:    []scenarios.Queue{{Name: "w", Type: scenarios.Classic, DeadLetter: &scenarios.DeadLetter{Exchange: "x"}}},
		}
	}
	for i, c := range []struct {
		vhost definitions.VHost
		want  string
	}{
		{definitions.VHost{Plan: quorum, Version: "3.13.7"}, ""},
		{definitions.VHost{Plan: quorum, Version: "4.0.1"}, "possible delivery-limit-drop w"},
		{definitions.VHost{Plan: quorum}, "unknown delivery-limit-drop w"},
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
		{"type: quorum", "poison", "x-delivery-count", "{times: 2, do: requeue}, " + park, ""},
		{"", "poison", "memory", "{times: 200, do: requeue}, " + park, ""},
		{"", "poison", "memory", "{times: 3, do: crash}, {do: reject}", "certain unbounded-retry w"},
		{"", "poison", "memory", "{times: 2, do: requeue}, {do: crash}, " + park, "certain unbounded-retry w"},
		{"type: quorum, delivery_limit: 2, dead_letter: {queue: dlq}", "poison", "memory", "{times: 3, do: crash}, {do: reject}", ""},
		{"", "transient", "header", "{do: requeue}", ""},
		{"type: quorum", "poison", "header", "{do: requeue}", "certain delivery-limit-drop w; possible poison-loop w"},
		{"type: quorum, delivery_limit: 2", "poison", "header", "{do: requeue}", "deliberate delivery-limit-drop w"},
		{"type: quorum, delivery_limit: 2, " + toWait, "poison", "header", "{do: requeue}", "certain expiry-cycle w wait"},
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
		"all-strategies": loopAndDrop, "fanout-dlx": loopAndDrop, "requeue-vs-dlx": loopAndDrop,
		"delay-exchange":   "as-written: certain unroutable WorkQueue",
		"direct-dlx-retry": "as-written: certain unbounded-retry order-queue | headers-copied: certain unbounded-retry order-queue",
		"dlq-growth":       "capped: deliberate dlq-discards orders.dlq",
		"wait-queue":       "as-written: certain missing-exchange orders.processing | exchange-declared: certain unbounded-retry orders.processing",
	}
	for _, entry := range scenarios.Bundled() {
		file := must(scenarios.Parse(entry.Name, must(scenarios.Source(entry.Name))))
		var found []string
		for _, plan := range must(file.Plans(scenarios.Options{Nodes: file.Nodes})) {
			if text := outline(Scenario(plan)); text != "" {
				found = append(found, plan.Variant+": "+text)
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
					Name: name, Type: scenarios.Classic, TTL: new(time.Second), DeadLetter: &scenarios.DeadLetter{Exchange: "dlx"},
					Bind: []scenarios.Binding{{Exchange: "in", Key: name}},
				},
				scenarios.Queue{Name: name + ".dlq", Type: scenarios.Classic, Bind: []scenarios.Binding{{Exchange: "dlx", Key: "#"}, {Exchange: "dlx", Key: name}}})
		}
		if got := outline(Export(definitions.VHost{Plan: plan})); got != "" {
			t.Errorf("%s: got %.200q", kind, got)
		}
	}
}
