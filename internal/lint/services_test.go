package lint

import (
	"strings"
	"testing"
)

func TestWhatAServiceMayDeclareIsNoFinding(t *testing.T) {
	const (
		learnt = "unknown unknown-route w"
		toW    = "publishers: {p: {to: w, rate: 1}}\n"
		toA    = "publishers: {p: {to: a, rate: 1}}\n"
	)
	for _, c := range []struct{ name, text, want string }{
		{"its queue", toW + "replays: {r: {from: dlq, to: w, at: 0s, rate: 1}}", learnt},
		{"its exchange", "publishers: {p: {to: {exchange: x, key: k}, rate: 1}}", learnt},
		{"its binding", "exchanges: {x: {}}\npublishers: {p: {to: {exchange: x, key: k}, rate: 1}}", learnt},
		{"its dead-letter exchange", toW + "queues: {w: {dead_letter: {exchange: dlx}}}", learnt},
		{"its dead-letter queue", toW + "queues: {w: {ttl: 1s, dead_letter: {queue: dlq}}}", learnt},
		{"its consumer", toA + "queues: {a: {ttl: 1s, dead_letter: {queue: w}}, w: {ttl: 1h, expires: 1ms}}", learnt},
		{"a queue that it may renew", toA + "queues: {a: {ttl: 1s, dead_letter: {queue: b}}, b: {expires: 1ms}}", "possible queue-expired b; " + learnt},
		{"a cycle stays", toW + "queues: {w: {ttl: 1s, dead_letter: {queue: a}}, a: {ttl: 1s, dead_letter: {queue: w}}}", "certain expiry-cycle w a; " + learnt},
		{"a discard stays", toA + "queues: {a: {ttl: 1s, dead_letter: {queue: b}}, b: {ttl: 1s}}", "deliberate dlq-discards b; " + learnt},
		{"unless a policy may mend it", toA + "definitions: services.go\nqueues: {a: {ttl: 1s, dead_letter: {queue: b}}, b: {ttl: 1s}}", learnt},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := ScenarioOn(planOf(t, "services: {s: {listen: '127.0.0.1:5673', queue: w}}\n"+c.text), "4.3")
			if got := outline(findings); got != c.want {
				t.Fatalf("got %q, want %q", got, c.want)
			}
			if last := findings[len(findings)-1].Message; !strings.Contains(last, `service "s" are learnt in a run`) {
				t.Errorf("the last finding says %q", last)
			}
		})
	}
}
