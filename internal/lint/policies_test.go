package lint

import (
	"fmt"
	"strings"
	"testing"

	"dlxbench/internal/definitions"
	"dlxbench/internal/must"
	"dlxbench/internal/rabbit"
)

func policyFindings(source string) []Finding {
	g := newGraph(must.Have(definitions.Read("d.json", []byte(source)))[0], true, rabbit.Current)
	return append(g.deadEnds(), g.policies()...)
}

func TestAHigherPriorityTakesTheDeadLetterExchangeAway(t *testing.T) {
	for _, c := range []struct{ name, winner, arguments, want string }{
		{"shadowed", `"pattern":"^jobs","priority":2,"definition":{"max-length":9}`, "", "certain shadowed-policy jobs jobs2"},
		{"the winner has its own", `"pattern":"^jobs","priority":2,"definition":{"dead-letter-exchange":"x"}`, "", ""},
		{"the queue has the argument", `"pattern":"^jobs$","priority":2,"definition":{"max-length":9}`, `"x-dead-letter-exchange":"x"`, ""},
		{"a lower priority", `"pattern":"^jobs","priority":0,"definition":{"max-length":9}`, "", ""},
		{"a tie is only a doubt", `"pattern":"^jobs","priority":1,"definition":{"max-length":9}`, "", ""},
		{"the end of the route is exempted", `"pattern":"^failed$","priority":2,"definition":{"max-length":9}`, "", ""},
	} {
		got := outline(policyFindings(fmt.Sprintf(`{"exchanges":[{"name":"x","type":"fanout"}],
			"queues":[{"name":"jobs","arguments":{%s}},{"name":"jobs2"},{"name":"failed"}],"bindings":[{"source":"x","destination":"failed"}],
			"policies":[{"name":"all","pattern":"","priority":1,"definition":{"dead-letter-exchange":"x"}},{"name":"other",%s}]}`, c.arguments, c.winner)))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWhatAnExportLeavesOutIsNoCertainLoss(t *testing.T) {
	const listed, unknown = `"exchanges":[{"name":"x"}],`, "unknown unknown-route jobs"
	for _, c := range []struct{ name, rest, want string }{
		{"internal exchange", `"bindings":[{"source":"x","destination":"failed"}]`, unknown},
		{"internal exchange with another key", `"bindings":[{"source":"x","destination":"failed","routing_key":"other"}]`, unknown},
		{"internal exchange further on", listed + `"bindings":[{"source":"x","destination":"y","destination_type":"exchange","routing_key":"k"},{"source":"y","destination":"failed"}]`, ""},
		{"no trace of the exchange", `"bindings":[]`, "certain missing-exchange jobs"},
		{"shovel", listed + `"parameters":[{"component":"shovel","value":{"src-uri":["amqp://u:hunter2@h"],"src-exchange":"x"}}]`, unknown},
		{"shovel as a list of pairs", listed + `"parameters":[{"component":"shovel","value":[["src-uri","amqp://u:hunter2@h"],["src-exchange","x"]]}]`, unknown},
		{"shovel into the exchange", listed + `"parameters":[{"component":"shovel","value":{"src-queue":"q","dest-exchange":"x"}}]`, "certain unroutable jobs"},
	} {
		findings := policyFindings(`{"queues":[{"name":"jobs","arguments":{"x-dead-letter-exchange":"x","x-dead-letter-routing-key":"k"}},{"name":"failed"}],` + c.rest + "}")
		if got := outline(findings); got != c.want || strings.Contains(fmt.Sprint(findings), "hunter2") {
			t.Errorf("%s: got %v, want %q", c.name, findings, c.want)
		}
	}
}
