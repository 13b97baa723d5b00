package definitions

import (
	"reflect"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/scenarios"
)

func TestLiveLearnsFromDeclares(t *testing.T) {
	l, err := NewLive(&scenarios.Plan{
		Queues: []scenarios.Queue{{Name: "dead", Type: scenarios.Classic, Durable: true, Role: scenarios.Dead}},
		Definitions: []byte(`{"queues": [{"name": "loaded"}, {"name": "dead", "arguments": {"x-max-length": 5}}],
			"policies": [{"name": "p", "pattern": "^wait", "definition": {"dead-letter-exchange": "back"}}]}`),
	})
	if err != nil {
		t.Fatal(err)
	}
	l.SetVersion("4.2.5")
	l.Document("sink")
	_, earlier := l.Topology()
	got := []bool{
		l.DeclareQueue("wait", true, false, false, amqp.Table{"x-message-ttl": int16(500), "list": []any{1}}),
		l.DeclareQueue("wait", true, false, false, amqp.Table{"x-message-ttl": uint32(500), "list": []any{1}}),
		l.DeclareQueue("loaded", true, false, false, amqp.Table{"x-queue-type": "classic"}),
		l.DeclareQueue("dead", true, false, false, amqp.Table{"x-max-length": int8(6)}),
		l.DeclareExchange("back", "direct", amqp.Table{"alternate-exchange": "else"}),
		l.DeclareExchange("back", "direct", amqp.Table{"alternate-exchange": "else"}),
		l.Bind("amq.topic", "loaded", false, "#", nil),
		l.Bind("amq.topic", "loaded", false, "#", amqp.Table{}),
		l.Bind("back", "loaded", false, "k", nil),
		l.Unbind("back", "loaded", false, "k", nil),
		l.Unbind("back", "loaded", false, "k", nil),
		l.UseExchange("amq.fanout"),
		l.UseExchange("unknown"),
	}
	if want := []bool{true, false, false, true, true, false, true, false, true, true, false, true, false}; !reflect.DeepEqual(got, want) {
		t.Errorf("changed: %v, want %v", got, want)
	}
	exchanges, queues := l.Topology()
	if want := []scenarios.Exchange{{Name: "back", Type: "direct", Alternate: "else"}, {Name: "amq.topic", Type: "topic"}, {Name: "amq.fanout", Type: "fanout"}}; !reflect.DeepEqual(exchanges, want) {
		t.Errorf("got %+v, want %+v", exchanges, want)
	}
	if want := []scenarios.Queue{
		{Name: "dead", Type: "classic", Durable: true, Role: scenarios.Dead, MaxLength: new(int64(6))},
		{Name: "loaded", Type: "classic", Durable: true, Bind: []scenarios.Binding{{Exchange: "amq.topic", Key: "#"}}},
		{Name: "wait", Type: "classic", Durable: true, TTL: new(500 * time.Millisecond), DeadLetter: &scenarios.DeadLetter{Exchange: "back"}},
	}; !reflect.DeepEqual(queues, want) {
		t.Errorf("got %+v, want %+v", queues, want)
	}
	if *earlier[0].MaxLength != 5 || earlier[1].Bind != nil {
		t.Errorf("an earlier topology changed: %+v", earlier)
	}
}

func TestLiveLoadsOneVHostOrSaysWhyNot(t *testing.T) {
	for source, want := range map[string]string{
		`{"queues": [{"name": "orders", "vhost": "a"}, {"name": "other", "vhost": "b"}]}`:  "",
		`{"queues": [{"name": "orders", "vhost": "a"}, {"name": "orders", "vhost": "b"}]}`: "d.json: 2 vhosts fit",
		"{\"queues\": [\n,]}": "d.json:2:",
		`{"queues": [{"name": "q"}], "bindings": [{"source": "x", "destination": "q"}]}`: `exchange "x", which the file does not declare`,
		`{"queues": [{"name": "stated", "arguments": {"x-max-length": 2}}]}`:             `queue "stated" has other settings`,
	} {
		_, err := NewLive(&scenarios.Plan{
			DefinitionsFile: "d.json", Definitions: []byte(source), Services: []scenarios.Service{{Consumer: scenarios.Consumer{Queue: "orders"}}},
			Queues: []scenarios.Queue{{Name: "stated", Durable: true, MaxLength: new(int64(1))}},
		})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
