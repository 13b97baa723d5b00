package scenarios

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

const orders = `duration: 5s
queues:
  orders: {}
publishers:
  shop: {to: orders, rate: 1000}
consumers:
  workers:
    queue: orders
    fail: {poison: 10%}
`

func expandText(text string, options Options) ([]*Plan, error) {
	file, err := Parse("orders.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return file.Plans(options)
}

func mustPlan(t *testing.T, text string, sets ...string) *Plan {
	t.Helper()
	plans, err := expandText(text, Options{Set: sets})
	if err != nil {
		t.Fatal(err)
	}
	return plans[0]
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func edited(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(orders) }

func TestDefaultsAreFilledIn(t *testing.T) {
	equal(t, mustPlan(t, orders), &Plan{
		Name: "orders", Variant: "default", Duration: 5 * time.Second, Drain: 30 * time.Second, Seed: 1, MaxBacklog: 1073741824,
		Queues: []Queue{
			{Name: "orders", Type: Classic, Durable: true, DeadLetter: &DeadLetter{Key: new("orders.dlq")}},
			{Name: "orders.dlq", Type: Classic, Durable: true, Role: Dead},
		},
		Publishers: []Publisher{{Name: "shop", To: Target{Key: "orders"}, Rate: 1000, Count: 1, InFlight: 1000, Size: []int{256}, Persistent: true}},
		Consumers: []Consumer{{
			Name: "workers", Queue: "orders", Count: 1, Prefetch: 100, Fail: Fail{Poison: 0.1, Times: 1},
			Strategy: "dlx", OnFailure: OnFailure{CountHeader, []Step{{Times: 1, Do: Reject}}},
		}},
	})
}

func TestSpellingsReadAlike(t *testing.T) {
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff" + edited("\n", "\r\n"),
		"UTF-16":       "\xff\xfe" + strings.Join(strings.Split(orders, ""), "\x00") + "\x00",
		"spaced units": edited("5s", "5 S", "10%", "10 %", "1000", "1_000 /s, size: 0.25 KiB"),
		"letter case":  edited("queues", "Queues", "{}", "{TYPE: Classic, durable: Yes}"),
		"bare share":   edited("10%", "0.1"),
		"merge key":    "x-base: &base {rate: 1000, to: elsewhere}\n" + edited("rate: 1000", "<<: *base"),
		"JSON with tabs": "{\n\t\"duration\": \"5s\", \"queues\": {\"orders\": {}},\n\t" +
			`"publishers": {"shop": {"to": "orders", "rate": 1e3}}, "consumers": {"workers": {"queue": "orders", "fail": {"poison": 0.1}}}}`,
	} {
		t.Run(name, func(t *testing.T) { equal(t, mustPlan(t, text), mustPlan(t, orders)) })
	}
}

func TestMistakesNameLineCauseAndFix(t *testing.T) {
	aliases := "x-0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n"
	for i := range 8 {
		aliases += fmt.Sprintf("x-%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for _, c := range []struct{ text, want string }{
		{"", "orders.yaml:1: not a scenario"},
		{edited("fail:", "fial:"), `:9: unknown key "fial" in consumers.workers; did you mean "fail"?`},
		{edited("{}", "{ttl: 30000}"), ":3: ttl: 30000 has no unit; write 30000s or 30000ms"},
		{edited("{}", "{ttl: 1500us}"), ":3: ttl: 1500us is finer than"},
		{edited("10%", "10"), ":9: poison: 10 is above 1; write 10%"},
		{edited("10%", "101%"), ":9: poison: 101% is out of range"},
		{edited("10%", "60%, transient: 50%"), ":9: poison and transient add up"},
		{edited("1000", "0"), ":5: rate: 0 is too small"},
		{edited("1000", "1, size: 15"), ":5: size: 15 is out of range; write 16 to 134217728"},
		{edited("1000", `1, size: "1,5KiB"`), ":5: size: 1,5KiB is not a size"},
		{orders + "    prefetch: 0\n", ":10: prefetch: 0 is out of range; write 1 to 65535"},
		{edited("queue: orders", "queue: order"), `:8: queue "order" is not declared under queues; did you mean "orders"?`},
		{edited("to: orders", "to: order"), `:5: queue "order" is not declared`},
		{edited("to: orders", "to: {exchange: shop}"), `:5: exchange "shop" is not declared`},
		{edited("{}", "{bind: [{exchange: amq.default}]}"), ":3: the default exchange takes no bindings"},
		{edited("duration: 5s", "seed: 2"), `:5: publisher "shop" never ends`},
		{edited("shop", "~shop"), ":5: publishers: ~shop starts with ~"},
		{edited("shop", `"a\e[2J"`), `:5: publishers: a\x1b[2J holds a control character`},
		{edited("shop", strings.Repeat("é", 101)), "is 202 bytes long; shorten it to 200"},
		{edited("orders", strings.Repeat("q", 198)), "passes 200 bytes"},
		{orders + "duration: 1s\n", `:10: duplicate key "duration", first given on line 1`},
		{edited("  orders:", "\torders:"), ":3: this line is indented with a tab"},
		{edited("    fail:", "\tfail:"), ":9: this line is indented with a tab"},
		{edited("duration: ", "duration:\u00a0"), ":1: a no-break space"},
		{"```yaml\n" + orders, ":1: this line is a Markdown fence"},
		{orders + "---\n" + orders, ":10: a second YAML document"},
		{"x-a: &a [*a]\n", ":1: nested more than 32 deep"},
		{aliases, "more than 1000000 values"},
		{strings.Repeat("#", 8<<20+1), "larger than the limit of 8 MiB"},
		{edited("{}", "{}\n  orders.dlq: {}"), `:4: queue "orders.dlq" collides`},
		{edited("{}", "{ttl: 1s, arguments: {x-message-ttl: 5}}"), ":3: x-message-ttl and ttl say the same thing"},
		{edited("{}", "{delivery_limit: 3}"), "a classic queue has no delivery_limit"},
		{edited("{}", "{dead_letter: {exchange: x}}") + "    strategy: dlx\n", "has its own dead_letter"},
		{orders + "    strategy: {type: dlx, retries: 2}\n", ":10: strategy dlx takes no retries"},
		{orders + "    strategy: delay\n", ":10: strategy delay needs a delay"},
		{orders + "  other: {queue: orders, strategy: {type: delay, delay: 1s}}\n", "another group needs"},
		{orders + "    ack: auto\n", ":10: consumer \"workers\": ack: auto leaves nothing to reject"},
		{orders + "    on_failure: {steps: [{do: reject, to: orders}]}\n", ":10: to belongs to do: republish"},
		{orders + "variants:\n  a: {}\n  b: {drian: 1s}\n", `:12: unknown key "drian" in the scenario; did you mean "drain"? (variant b)`},
		{orders + "variants:\n  a: {consumers: {worker: null}}\n", `:11: null removes "worker", which does not exist`},
	} {
		t.Run(c.want, func(t *testing.T) {
			if _, err := expandText(c.text, Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestRawArgumentsFoldIntoTheirFields(t *testing.T) {
	plan := mustPlan(t, edited("{}", `{arguments: {x-queue-type: quorum, x-message-ttl: 60000, x-expires: 90000,
    x-max-length: 0, x-max-length-bytes: 1024, x-overflow: reject-publish, x-delivery-limit: 3, x-other: 2.0,
    x-dead-letter-exchange: amq.topic, x-dead-letter-routing-key: "", x-dead-letter-strategy: at-least-once}}`)+
		"exchanges: {in: {arguments: {alternate-exchange: nowhere}}}")
	equal(t, plan.Exchanges, []Exchange{{Name: "in", Type: Direct, Alternate: "nowhere"}, {Name: "amq.topic", Type: Topic}})
	equal(t, plan.Queues, []Queue{{
		Name: "orders", Type: Quorum, Durable: true, TTL: new(time.Minute), Expires: 90 * time.Second,
		MaxLength: new(int64(0)), MaxBytes: new(int64(1024)), Overflow: RejectPublish, DeliveryLimit: new(int64(3)),
		DeadLetter: &DeadLetter{"amq.topic", new(""), true}, Arguments: Table{"x-other": 2.0},
	}})
}

func TestRampStartsWhereTheLastStageEnded(t *testing.T) {
	plan := mustPlan(t, edited("rate: 1000", "stages: [{for: 1s, ramp_to: 10}, {for: 2s, rate: 50}, {for: 3s, ramp_to: 0}]"))
	equal(t, plan.Publishers[0].Stages, []Stage{{time.Second, 0, 10}, {2 * time.Second, 50, 50}, {3 * time.Second, 50, 0}})
}

func TestDelayIsSharedAndTakesTheWorkQueuesType(t *testing.T) {
	const delay = "strategy: {type: delay, delay: 1s, retries: 2}"
	plan := mustPlan(t, edited("{}", "{type: quorum}")+"    "+delay+"\n  more: {queue: orders, "+delay+"}\n")
	equal(t, plan.Queues, []Queue{
		{Name: "orders", Type: Quorum, Durable: true, DeadLetter: &DeadLetter{Key: new("orders.retry")}},
		{Name: "orders.retry", Type: Quorum, Durable: true, Role: Wait, TTL: new(time.Second), DeadLetter: &DeadLetter{Key: new("orders")}},
		{Name: "orders.dlq", Type: Quorum, Durable: true, Role: Dead},
	})
	equal(t, plan.Consumers[1].OnFailure, OnFailure{CountXDeath, []Step{{Times: 2, Do: Reject}, {Times: 1, Do: Republish, To: Target{Key: "orders.dlq"}}}})
}

func TestConsumerThatCannotFailGetsNoParkingQueue(t *testing.T) {
	equal(t, mustPlan(t, edited("10%", "0%")).Queues, []Queue{{Name: "orders", Type: Classic, Durable: true}})
}

func TestVariantsOverlayTheBaseInFileOrder(t *testing.T) {
	plans, err := expandText(orders+`    strategy: {type: delay, delay: 1s}
variants:
  merged: {consumers: {workers: {fail: {random: 1%}, strategy: {type: drop}}}}
  skipped: {nonsense: 1}
  removed: {consumers: {workers: {fail: null, on_failure: {steps: [{do: crash}]}}}}
`, Options{Variants: []string{"removed", "merged"}})
	if err != nil {
		t.Fatal(err)
	}
	var got []any
	for _, p := range plans {
		got = append(got, p.Variant, p.Consumers[0].Fail, p.Consumers[0].OnFailure.Steps[0].Do)
	}
	equal(t, got, []any{"merged", Fail{Poison: 0.1, Random: 0.01, Times: 1}, Drop, "removed", Fail{Times: 1}, Crash})
}

func TestSetEqualsEditingTheFile(t *testing.T) {
	base := edited("{}", "{}\n  orders.old: {ttl: 1s}", "1000", "1000, size: [16, 32]") + "    strategy: delay\n"
	for _, c := range []struct{ set, old, new string }{
		{"queues.orders.old.ttl=2s", "ttl: 1s", "ttl: 2s"},
		{"queues[orders.old].ttl=null", "ttl: 1s", ""},
		{"queues.orders.old={expires: 1s}", "ttl: 1s", "expires: 1s"},
		{"queues.orders.arguments.a.b=1", "{}", "{arguments: {a.b: 1}}"},
		{"publishers.shop.size[1]=1KiB", "32]", "1024]"},
		{"consumers.workers.fail.times=3", "10%", "10%, times: 3"},
	} {
		t.Run(c.set, func(t *testing.T) {
			want := strings.NewReplacer(c.old, c.new, "strategy: delay", "strategy: {type: delay, delay: 5ms}").Replace(base)
			equal(t, mustPlan(t, base, c.set, "consumers.workers.strategy.delay=5ms"), mustPlan(t, want))
		})
	}
}

func TestSetMistakesNameTheFlag(t *testing.T) {
	for set, want := range map[string]string{
		"duration":                    "write PATH=VALUE",
		"duration=5":                  "duration: 5 has no unit",
		"duration.x=5":                `"5s" is a single value`,
		"queues.order.ttl=1s":         `the scenario has no "order" there; did you mean "orders"?`,
		"queues.orders.dlq.ttl=1s":    `the scenario has no "orders.dlq" there`,
		"queues[orders.dlq].ttl=1s":   `the scenario has no "orders.dlq" there`,
		"publishers.shop.rat=1":       `unknown key "rat" in publishers.shop; did you mean "rate"?`,
		"publishers.shops=null":       `null removes "shops"`,
		"queues.orders.ttl={unclosed": "not valid YAML",
	} {
		_, err := expandText(orders, Options{Set: []string{"seed=2", set}})
		if err == nil || !strings.HasPrefix(err.Error(), "--set "+set+": "+want) {
			t.Errorf("%s: got %v, want %s", set, err, want)
		}
	}
}

func TestBundledScenariosAreValidAndDescribed(t *testing.T) {
	if len(Bundled()) == 0 {
		t.Fatal("nothing is bundled")
	}
	for _, entry := range Bundled() {
		file, err := Load(entry.Name)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := file.Plans(Options{Nodes: file.Nodes}); err != nil || file.Name != entry.Name || entry.Description == "" {
			t.Errorf("%+v is named %q: %v", entry, file.Name, err)
		}
	}
}

func TestTextThatIsNotReadableIsNamedInAnyEncoding(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, r := range edited("  orders: {}", "\torders: {}") {
		utf16 += string(r) + "\x00"
	}
	for text, want := range map[string]string{
		utf16:                  "orders.yaml:3: this line is indented with a tab",
		orders + "# caf\xe9\n": "orders.yaml:10: this line is not UTF-8",
		"x-a: &a " + strings.Repeat("a", 1<<20) + "\nx-b: [" + strings.Repeat("*a,", 70) + "]": "more than 64 MiB of text",
	} {
		if _, err := expandText(text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestJSONMayEscapeACharacterAsASurrogatePair(t *testing.T) {
	plan := mustPlan(t, `{"description": "\ud83d\ude00 \\ud83d", "queues": {"q": {}}, "publishers": {"p": {"to": "q", "rate": 1, "messages": 1}}}`)
	equal(t, plan.Description, `😀 \ud83d`)
}

func TestAThousandsCommaIsNamed(t *testing.T) {
	_, err := expandText(edited("1000", "1,000"), Options{})
	equal(t, fmt.Sprint(err), "orders.yaml:5: publishers.shop: a comma splits a number before 000; write one such as 1000 or 1_000")
}
