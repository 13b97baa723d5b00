package importer

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dlxbench/internal/definitions"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

type jsonObject = map[string]any

var awkwardNames = []string{"a", "b.c", "null", "1e3", "<<", "~x", "a\nb: c", "# d", "é\u2028\x1b", `"'\`, "amq.default", "*", strings.Repeat("n", 230)}

func randomExport(r *rand.Rand) jsonObject {
	pick := func(values ...any) any { return values[r.IntN(len(values))] }
	name := func() string { return awkwardNames[r.IntN(len(awkwardNames))] }
	settings := func(prefix string) jsonObject {
		table := jsonObject{}
		for _, pair := range [][2]any{
			{"dead-letter-exchange", pick(name(), name(), "", "amq.topic")}, {"dead-letter-exchange", name()}, {"dead-letter-routing-key", name()},
			{"message-ttl", pick(0, 1, "60000", 4e10)}, {"expires", pick(1500, 4e10)}, {"max-length", pick(0, 1e15)}, {"max-length-bytes", 1e17},
			{"overflow", pick("drop-head", "reject-publish", "reject-publish-dlx")}, {"delivery-limit", pick(-5, 3, 1e12)},
			{"delayed-retry-type", pick("all", "returned")}, {"delayed-retry-min", pick(5, 4e10)}, {"consumer-timeout", pick(0, 4e10)},
			{"dead-letter-strategy", "at-least-once"}, {"max-priority", pick(0, 10)}, {"queue-mode", "lazy"}, {name(), "hunter2"},
		} {
			if r.IntN(3) == 0 {
				table[prefix+pair[0].(string)] = pair[1]
			}
		}
		return table
	}
	var queues, exchanges, bindings []jsonObject
	for range 8 {
		queues = append(queues, jsonObject{"name": name(), "durable": pick(true, "false"), "type": pick("classic", "classic", "quorum", "stream"), "arguments": settings("x-")})
		exchanges = append(exchanges, jsonObject{"name": name(), "type": pick("direct", "fanout", "topic", "headers", "x-random"),
			"arguments": jsonObject{"alternate-exchange": pick(nil, nil, name(), "")}})
	}
	for range 30 {
		bindings = append(bindings, jsonObject{"source": pick(name(), name(), "amq.topic"), "destination": name(), "destination_type": pick("queue", "queue", "exchange"),
			"routing_key": pick(name(), "#", "*.c", ""), "arguments": pick(nil, jsonObject{"x-match": pick("any", "all"), name(): pick(1, 2.5, true, name())})})
	}
	return jsonObject{
		"queues": queues, "exchanges": exchanges, "bindings": bindings,
		"policies":   []jsonObject{{"name": name(), "pattern": pick(".", "^a", "(?!x)"), "definition": settings("")}},
		"users":      []jsonObject{{"name": "hunter2", "password_hash": "hunter2"}},
		"parameters": []jsonObject{{"component": "shovel", "name": "hunter2", "vhost": "hunter2", "value": jsonObject{"src-uri": "amqp://u:hunter2@h"}}},
	}
}

func TestAnyExportImportsWithItsRoutesAndWithoutItsSecrets(t *testing.T) {
	for seed := range uint64(400) {
		data, err := json.Marshal(randomExport(rand.New(rand.NewPCG(seed, 0))))
		if err != nil {
			t.Fatal(err)
		}
		vhosts, err := definitions.Read("d.json", data)
		if err != nil || len(vhosts) != 1 {
			t.Fatalf("%d vhosts, error %v", len(vhosts), err)
		}
		v := vhosts[0]
		queue := v.Plan.Queues[0].Name
		source, err := Import([]definitions.VHost{v}, "", queue)
		x := newExtract(&v)
		x.choose([]string{queue})
		if _, err := Import(vhosts, ""); err != nil && !strings.Contains(err.Error(), "looks like a wait") {
			t.Fatalf("seed %d, whole: %v", seed, err)
		}
		if err != nil || strings.Contains(source, "hunter2") || strings.ContainsAny(source, "\x1b\u2028") {
			t.Fatalf("seed %d: %v\n%s", seed, err, x.yaml())
		}
		file, err := scenarios.Parse("s", []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		plans, err := file.Plans(scenarios.Options{})
		if err != nil {
			t.Fatal(err)
		}
		imported := routing.New(plans[0])
		want := x.topology.DeadLetter(queue, result.MoveReject, x.topology.Publish(&x.subjects[0].entry.Publisher).Label)
		published, consumed := imported.Publish(&plans[0].Publishers[0]), plans[0].Consumers[0].Queue
		got := imported.DeadLetter(consumed, result.MoveReject, published.Label)
		if !slices.Contains(published.To, consumed) || got.DeadEnd != want.DeadEnd || len(got.To) != len(want.To) {
			t.Fatalf("seed %d: a reject takes %+v, want %+v\n%s", seed, got, want, source)
		}
	}
}

// consumers outlines who consumes in an imported scenario, and the steps that each takes.
func consumers(t *testing.T, export string, queues ...string) string {
	t.Helper()
	vhosts, err := definitions.Read("d.json", []byte(export))
	if err != nil {
		t.Fatal(err)
	}
	source, err := Import(vhosts, "", queues...)
	if err != nil {
		t.Fatal(err)
	}
	file, _ := scenarios.Parse("s", []byte(source)) // Import has parsed it
	plans, _ := file.Plans(scenarios.Options{})
	var words []string
	for _, c := range plans[0].Consumers {
		words = append(words, c.Queue+":")
		for _, step := range c.OnFailure.Steps {
			if step.Do == scenarios.Republish {
				words = append(words, step.To.Exchange+"/"+step.To.Key)
			} else {
				words = append(words, string(step.Do))
			}
		}
	}
	return strings.Join(words, " ")
}

func TestConsumersFollowTheShapeOfTheExport(t *testing.T) {
	queue := func(name string, ttl int, to string) string {
		arguments := fmt.Sprintf(`"x-dead-letter-exchange":"","x-dead-letter-routing-key":%q`, to)
		if ttl > 0 {
			arguments += fmt.Sprintf(`,"x-message-ttl":%d`, ttl)
		}
		return fmt.Sprintf(`{"name":%q,"arguments":{%s}},`, name, arguments)
	}
	const jobs = `{"name":"jobs"},`
	ladder := queue("slow", 900, "jobs") + queue("fast", 100, "jobs")
	for _, c := range []struct{ name, queues, rest, chosen, want string }{
		{"shortest first, then the queue named as its end", jobs + ladder + `{"name":"jobs.dead"},`, "", "jobs", "jobs: /fast /slow /jobs.dead"},
		{"an end is added", jobs + ladder, "", "jobs", "jobs: /fast /slow /jobs.parked"},
		{"a reject ends it", queue("jobs", 0, "out") + ladder + `{"name":"out"},`, "", "jobs", "jobs: /fast /slow reject"},
		{"rejects reach the only wait", queue("jobs", 0, "fast") + queue("fast", 100, "jobs"), "", "jobs", "jobs: reject"},
		{"a chain counts as its sum", jobs + queue("a", 50, "b") + queue("b", 60, "jobs"), "", "jobs", "jobs: /b /a /jobs.parked"},
		{"the key is kept on the way back", jobs + `{"name":"w","arguments":{"x-message-ttl":5,"x-dead-letter-exchange":""}},`,
			`{"source":"amq.fanout","destination":"w"}`, "jobs", "jobs: amq.fanout/jobs /jobs.parked"},
		{"another queue's wait is left to it", jobs + `{"name":"mail.retry","arguments":{"x-message-ttl":5,"x-dead-letter-exchange":""}},`,
			`{"source":"amq.fanout","destination":"mail.retry"}`, "jobs mail jobs", "jobs: reject mail: amq.fanout/mail /mail.parked"},
		{"a whole vhost", jobs + ladder + queue("bills", 900, "bills.dlq") + `{"name":"bills.dlq"},`, "", "", "jobs: /fast /slow /jobs.parked bills: reject mail: reject"},
		{"delayed retry at a drop-head limit", `{"name":"jobs","type":"quorum","arguments":{"x-delayed-retry-type":"all","x-delayed-retry-min":5,"x-max-length":9}},`,
			"", "jobs", "jobs: requeue reject"},
	} {
		export := fmt.Sprintf(`{"queues":[%s{"name":"mail"}],"bindings":[%s]}`, c.queues, c.rest)
		if got := consumers(t, export, strings.Fields(c.chosen)...); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
