package importer

import (
	"encoding/json"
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
		if err != nil || strings.Contains(source, "hunter2") || strings.ContainsAny(source, "\x1b\u2028") {
			t.Fatalf("seed %d: %v\n%s", seed, err, newExtract(&v, queue).yaml())
		}
		file, err := scenarios.Parse("s", []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		plans, err := file.Plans(scenarios.Options{})
		if err != nil {
			t.Fatal(err)
		}
		x, imported := newExtract(&v, queue), routing.New(plans[0])
		want := x.topology.DeadLetter(queue, result.MoveReject, x.topology.Publish(&x.entry.Publisher).Label)
		published, consumed := imported.Publish(&plans[0].Publishers[0]), plans[0].Consumers[0].Queue
		got := imported.DeadLetter(consumed, result.MoveReject, published.Label)
		if !slices.Contains(published.To, consumed) || got.DeadEnd != want.DeadEnd || len(got.To) != len(want.To) {
			t.Fatalf("seed %d: a reject takes %+v, want %+v\n%s", seed, got, want, source)
		}
	}
}
