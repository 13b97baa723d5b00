package scenarios

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// randomScenario draws valid scenarios whose names YAML could mistake for something else.
func randomScenario(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	some := func(keys ...string) (out string) {
		for _, key := range keys {
			out += pick("", key+", ")
		}
		return out
	}
	word := func() string {
		return strconv.Quote(pick("orders", "a.b", "null", "<<", "yes", "010", "1e3", "a: b", "#x", " é ", "*", "[x]", "headers", "Variants", "2020-01-01"))
	}
	queue, exchange := word(), word()
	table := func() string {
		return "{" + word() + ": " + pick("1", "2.0", "1e30", "-0.5", "true", `"1"`, `""`, `"a\nb "`, word()) + "}"
	}
	to := func() string {
		return pick(queue, "{exchange: "+exchange+"}", "{exchange: amq.match, key: "+word()+"}", `{exchange: "", key: `+word()+"}")
	}
	bind := func() string {
		return "bind: [{exchange: " + pick(exchange, "amq.topic") + ", " + some("key: "+word(), "arguments: "+table()) + "}]"
	}
	steps := "{do: republish, to: " + to() + ", " + some("times: 3", "expiration: 1.5s, jitter: 0.7%", "headers: drop", "order: ack-first") + "}, " +
		pick("{do: hold, for: 10us}", "{do: crash}", "{do: drop}")
	handling := pick("", "strategy: requeue", "strategy: dlx", "strategy: {type: delay, delay: 1m, retries: "+pick("0", "2")+"}",
		"strategy: {type: ladder, delays: [1s, 1s, 90s]}", "strategy: {type: backoff, delay: 3ms, factor: 1.5, jitter: 5%}", "strategy: {type: in-process, delay: 1s}",
		"on_failure: {steps: [{do: requeue, with: reject}]}", "ack: auto, on_failure: {counter: memory, steps: ["+steps+"]}")
	exclusive, count := "exclusive: true", "count: 1"
	if r.IntN(2) == 0 {
		exclusive, count = "exclusive: false", "count: 3"
	}
	deadLetter := ""
	if !strings.HasPrefix(handling, "strategy") {
		deadLetter = some("dead_letter: {" + pick("queue: "+queue, "exchange: gone", `exchange: "", key: ""`, "exchange: amq.direct") + "}")
	}
	return "{duration: 1h, " + some("drain: 0s", "seed: "+strconv.FormatInt(-r.Int64(), 10), "max_backlog: 1MB", "name: "+word(), `description: " a\nb\n"`, "variants: {"+word()+": {}}") +
		fmt.Sprintf("exchanges: {%s: {%s}}, ", exchange, some("type: topic", "alternate: amq.fanout", bind(), "arguments: "+table())) +
		fmt.Sprintf("queues: {%s: {%s}}, ", queue, deadLetter+some("ttl: 0s", "expires: 2m", "max_length: 0, overflow: reject-publish", "max_bytes: 1KiB", "role: wait", bind(), "arguments: "+table())+
			pick("type: quorum, delivery_limit: -1", some("durable: false", exclusive, "auto_delete: true")+"max_priority: 5")) +
		fmt.Sprintf("publishers: {%s: {to: %s, %s}}, ", word(), to(), some("messages: 7", "count: 2", "in_flight: 1", "size: [16, 1MiB]", "expiration: [0s, 3ms]", "priority: [0, 9]", "persistent: false", "headers: "+table())+
			pick("rate: max", fmt.Sprintf("arrivals: poisson, rate: %g", r.Float64()*1e7), "stages: [{for: 1s, ramp_to: 5}, {for: 1s, rate: 0}]")) +
		fmt.Sprintf("consumers: {%s: {queue: %s, fail: {%s}, %s}}}", word(), queue,
			some(fmt.Sprintf("poison: %g", r.Float64()/2), "transient: 0.001%", "times: 2", "random: 100%", "over_capacity: 9"), some(count, "prefetch: 1", pick("work: 500us", "work: {p50: 500us, p99: 0.1s}"))+handling)
}

func TestYAMLParsesBackToTheSamePlan(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		text := randomScenario(r)
		plans, err := expandText(text, Options{})
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		again, err := expandText(plans[0].YAML(), Options{})
		if err != nil || !reflect.DeepEqual(again, plans) {
			t.Fatalf("%s\nreads back differently (error %v) from\n%s", text, err, plans[0].YAML())
		}
	}
}

func TestScenariosInTheReferenceAreValid(t *testing.T) {
	page, err := os.ReadFile("../docs/reference/scenarios.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("the reference has no examples")
	}
	for _, example := range examples {
		if _, err := expandText(string(example[1]), Options{AllowExec: true}); err != nil {
			t.Error(err)
		}
	}
}
