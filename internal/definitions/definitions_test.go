package definitions

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func readOneVHost(t testing.TB, source string) VHost {
	t.Helper()
	vhosts, err := Read("d.json", []byte(source))
	if err != nil || len(vhosts) != 1 {
		t.Fatalf("%d vhosts, error %v", len(vhosts), err)
	}
	return vhosts[0]
}

// settled lists what the export settles for its first queue.
func settled(v VHost) string {
	q := v.Plan.Queues[0]
	parts := []string{string(q.Type)}
	add := func(set bool, format string, value any) {
		if set {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	dl := valueOf(q.DeadLetter)
	add(q.TTL != nil, "ttl=%v", valueOf(q.TTL))
	add(q.Overflow != "", "%v", q.Overflow)
	add(q.DeliveryLimit != nil, "limit=%v", valueOf(q.DeliveryLimit))
	add(q.DeadLetter != nil, "dlx=%v", dl.Exchange)
	add(dl.Key != nil, "key=%v", valueOf(dl.Key))
	add(dl.AtLeastOnce, "%v", "at-least-once")
	add(q.DelayedRetry != nil, "retry=%v", valueOf(q.DelayedRetry))
	add(q.ConsumerTimeout > 0, "timeout=%v", q.ConsumerTimeout)
	add(v.Policies[q.Name] != nil, "%v", v.Policies[q.Name])
	add(v.QueueDoubts[q.Name] != "", "%v", "doubt")
	return strings.Join(parts, " ")
}

func TestPoliciesResolveAsOnTheBroker(t *testing.T) {
	const quorum = `"x-queue-type":"quorum"`
	policy := func(name, pattern, more, definition string) string {
		return fmt.Sprintf(`{"name":%q,"pattern":%q,%s"definition":{%s}}`, name, pattern, more, definition)
	}
	dlx := policy("a", "", "", `"dead-letter-exchange":"a"`)
	const retry = quorum + `,"x-delayed-retry-type":"all","x-delayed-retry-min":5`
	delays := policy("d", "", "", `"delayed-retry-type":"failed","delayed-retry-min":10,"delayed-retry-max":20`)
	for _, c := range []struct{ name, arguments, policies, rest, want string }{
		{"a pattern is not anchored", "", policy("p", "der", "", `"message-ttl":"5"`), "", "classic ttl=5ms [p]"},
		{"an optional letter is no prefix", "", policy("p", "^ordersx?", "", `"message-ttl":5`), "", "classic ttl=5ms [p]"},
		{"an alternative is no prefix", "", policy("p", "^x|orders", "", `"message-ttl":5`), "", "classic ttl=5ms [p]"},
		{"only the highest applies", "", dlx + "," + policy("b", "^ord", `"priority":"2",`, `"message-ttl":5`), "", "classic ttl=5ms [b]"},
		{"a tie is in doubt", "", dlx + "," + policy("b", "", "", `"message-ttl":5`), "", "classic dlx=a [a] doubt"},
		{"apply-to", "", policy("p", "", `"apply-to":"quorum_queues",`, `"message-ttl":5`), "", "classic"},
		{"the argument names the exchange", `"x-dead-letter-exchange":""`, policy("p", "", "", `"dead-letter-exchange":"a","dead-letter-routing-key":"k"`), "", "classic dlx= key=k [p]"},
		{"the lower limit wins", `"x-message-ttl":3`, policy("p", "", "", `"message-ttl":5`), "", "classic ttl=3ms"},
		{"classic overflow", `"x-overflow":"drop-head"`, policy("p", "", "", `"overflow":"reject-publish"`), "", "classic drop-head"},
		{"quorum overflow", quorum + `,"x-overflow":"drop-head","x-dead-letter-exchange":"x","x-dead-letter-strategy":"at-least-once"`,
			policy("p", "", "", `"overflow":"reject-publish"`), "", "quorum reject-publish dlx=x at-least-once [p]"},
		{"any limit beats none", quorum + `,"x-delivery-limit":-1`, policy("p", "", "", `"delivery-limit":4`), "", "quorum limit=4 [p]"},
		{"an unsupported key voids a policy", "", dlx + "," + policy("b", "", `"priority":1,`, `"delivery-limit":4,"message-ttl":5`), "", "classic dlx=a [a]"},
		{"but not before 3.10", "", policy("b", "", "", `"delivery-limit":4,"message-ttl":5`), `,"rabbit_version":"3.9.29"`, "classic ttl=5ms [b]"},
		{"mirroring voids one for quorum", quorum, policy("p", "", "", `"ha-mode":"all","dead-letter-exchange":"a"`), "", "quorum"},
		{"an operator caps", `"x-message-ttl":9`, dlx,
			`,"parameters":[{"component":"operator_policy","name":"op","value":{"pattern":"","definition":[["message-ttl",2]]}}]`, "classic ttl=2ms dlx=a [op a]"},
		{"a lookahead matches", "", policy("p", "^(?!amq)", "", `"message-ttl":5`), "", "classic ttl=5ms [p]"},
		{"a lookbehind excludes", "", policy("p", "(?<!ders)$", "", `"message-ttl":5`), "", "classic"},
		{"a pattern that cannot be read is in doubt", "", policy("p", "^(?R", "", `"message-ttl":5`), "", "classic doubt"},
		{"unless it starts otherwise", "", policy("p", `^bills\.(?R`, "", `"message-ttl":5`), "", "classic"},
		{"or is outranked", "", dlx + "," + policy("p", "^(?R", `"priority":-1,`, `"message-ttl":5`), "", "classic dlx=a [a]"},
		{"a missing max is min", retry, "", "", "quorum retry={all 5ms 5ms}"},
		{"a max below min is the delay", retry + `,"x-delayed-retry-max":2`, "", "", "quorum retry={all 2ms 2ms}"},
		{"no type is no delay", quorum + `,"x-delayed-retry-min":5`, "", "", "quorum"},
		{"an unknown type is no delay", quorum + `,"x-delayed-retry-type":"All","x-delayed-retry-min":5`, "", "", "quorum"},
		{"a min in quotes is no delay", quorum + `,"x-delayed-retry-type":"all","x-delayed-retry-min":"5"`, "", "", "quorum"},
		{"a negative min beats the policy's", quorum + `,"x-delayed-retry-min":-1`, delays, "", "quorum"},
		{"the policy's type and the lower times", retry + `,"x-delayed-retry-max":99`, delays, "", "quorum retry={failed 5ms 20ms} [d]"},
		{"the operator's type, higher min and lower max", quorum, delays,
			`,"parameters":[{"component":"operator_policy","name":"op","value":{"definition":{"delayed-retry-type":"returned","delayed-retry-min":12,"delayed-retry-max":30}}}]`,
			"quorum retry={returned 12ms 20ms} [op d]"},
		{"4.3.0 reads only the arguments", retry, delays, `,"rabbit_version":"4.3.0"`, "quorum retry={all 5ms 5ms}"},
		{"4.2 has no delay", retry, delays, `,"rabbit_version":"4.2.5"`, "quorum"},
		{"a classic queue has no delay", "", delays, "", "classic"},
		{"the lower consumer timeout", quorum + `,"x-consumer-timeout":9`, policy("p", "", "", `"consumer-timeout":7`), "", "quorum timeout=7ms [p]"},
		{"a classic queue has none", `"x-consumer-timeout":9`, "", "", "classic"},
		{"except before 4.3", `"x-consumer-timeout":9`, "", `,"rabbit_version":"4.2.5"`, "classic timeout=9ms"},
		{"default type in metadata", "", "", `,"vhosts":[{"name":"v","metadata":{"default_queue_type":"quorum"}}]`, "quorum"},
		{"default type on the vhost", "", "", `,"vhosts":[{"name":"v","default_queue_type":"quorum"}]`, "quorum"},
		{"default type of a lone vhost", "", "", `,"metadata":{"default_queue_type":"quorum"}`, "quorum"},
		{"undefined default type", "", "", `,"vhosts":[{"name":"v","default_queue_type":"undefined"}]`, "classic"},
	} {
		v := readOneVHost(t, fmt.Sprintf(`{"queues":[{"name":"orders","arguments":{%s}}],"policies":[%s]%s}`, c.arguments, c.policies, c.rest))
		if got := settled(v); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAGivenVersionOverrulesTheExports(t *testing.T) {
	vhosts, err := ReadAs("d.json", []byte(`{"rabbitmq_version":"4.3.5","queues":[{"name":"q","arguments":{"x-consumer-timeout":9}}]}`), "3.13")
	if err != nil || vhosts[0].Version != "3.13" || settled(vhosts[0]) != "classic timeout=9ms" {
		t.Errorf("got %+v, error %v", vhosts, err)
	}
}

func TestAPatternMatchesBytes(t *testing.T) {
	v := readOneVHost(t, `{"queues":[{"name":"éé"}],"policies":[{"name":"p","pattern":"^(?=é).{4}$","definition":{"message-ttl":5}}]}`)
	if got := settled(v); got != "classic ttl=5ms [p]" {
		t.Errorf("got %q", got)
	}
}

func TestSlowPatternsShareOneTimeLimit(t *testing.T) {
	var queues, policies []string
	for i := range 10_000 {
		queues = append(queues, fmt.Sprintf(`{"name":"%s-%d"}`, strings.Repeat("a", 60), i))
	}
	for i := range 200 {
		policies = append(policies, fmt.Sprintf(`{"name":"p%d","pattern":"^(?=a)(a|aa)+\\1$","definition":{"message-ttl":5}}`, i))
	}
	start := time.Now()
	v := readOneVHost(t, fmt.Sprintf(`{"queues":[%s],"policies":[%s]}`, strings.Join(queues, ","), strings.Join(policies, ",")))
	// Without the shared limit, one timeout for each pattern takes 50 s.
	if took := time.Since(start); took > 30*time.Second || len(v.QueueDoubts) != 10_000 {
		t.Errorf("%d queues in doubt after %s", len(v.QueueDoubts), took)
	}
}

func TestAnArgumentOverrulesAPolicysAlternate(t *testing.T) {
	v := readOneVHost(t, `{"exchanges":[{"name":"a","arguments":[]},{"name":"b","arguments":{"alternate-exchange":"own"}}],
		"policies":[{"name":"p","pattern":".","definition":{"alternate-exchange":"spare"}}]}`)
	if a, b := v.Plan.Exchanges[0].Alternate, v.Plan.Exchanges[1].Alternate; a != "spare" || b != "own" {
		t.Errorf("alternates %q and %q", a, b)
	}
}

func TestExportsLoadWithAByteOrderMark(t *testing.T) {
	const source = `{"queues":[{"name":"é"}]}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
	if err != nil {
		t.Fatal(err)
	}
	for _, encoded := range []string{"\ufeff" + source, wide} {
		if name := readOneVHost(t, encoded).Plan.Queues[0].Name; name != "é" || !IsExport([]byte(encoded)) {
			t.Errorf("%q: queue %q", encoded, name)
		}
	}
}

func TestABadExportIsExplainedWithoutQuotingIt(t *testing.T) {
	for source, want := range map[string]string{
		"{\"users\":[\n{\"password\": hunter2}]}": "d.json:2:14: invalid JSON; look for a missing or extra comma, quote or bracket",
		`{"queues":[],}`:                 "d.json:1:14: invalid JSON; remove the comma before this bracket",
		"// hunter2\n{}":                 "d.json:1:1: invalid JSON; remove the comment",
		`{"users":[{"password":"hunter2`: "d.json:1:30: invalid JSON; the file ends too soon; export it again",
		`{"queues":"hunter2"}`:           "d.json:1:19: queues must be a list, [...], in a definitions export",
		`{"parameters":["hunter2"]}`:     "d.json: each of parameters must be an object",
		`{"queues":[{}]}`:                "d.json: queue number 1 has no name; give it one",
		`{"queues":[{"name":"q","arguments":{"x-expires":"5s"}}]}`: `d.json: queue "q": x-expires must be a whole number with no unit, such as 1000`,
	} {
		if _, err := Read("d.json", []byte(source)); fmt.Sprint(err) != want {
			t.Errorf("%s:\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestAnExportIsToldFromAScenario(t *testing.T) {
	for source, want := range map[string]bool{
		`{"queues":[]}`: true, `{"rabbit_version":"4.2.5"}`: true, `{"users":[{"password":oops`: true,
		`{"queues":{"users":{}}}`: false, `{"queues":[],"publishers":{}}`: false, "queues:\n  users: {}\n": false, "": false,
	} {
		if got := IsExport([]byte(source)); got != want {
			t.Errorf("%s: got %t", source, got)
		}
	}
}

func BenchmarkReadDefinitions(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		var queues, bindings, policies []string
		for i := range n {
			queues = append(queues, fmt.Sprintf(`{"name":"q%d","vhost":"/","durable":true,"auto_delete":false,"arguments":{"x-dead-letter-exchange":"x"}}`, i))
			for k := range 5 {
				bindings = append(bindings, fmt.Sprintf(`{"source":"x","vhost":"/","destination":"q%d","destination_type":"queue","routing_key":"k%d.%d","arguments":{}}`, i, i, k))
			}
			if i%10 == 0 {
				policies = append(policies, fmt.Sprintf(`{"name":"p%d","pattern":"^q%d$","definition":{"max-length":9}}`, i, i))
			}
		}
		source := fmt.Sprintf(`{"exchanges":[{"name":"x"}],"queues":[%s],"bindings":[%s],"policies":[%s]}`,
			strings.Join(queues, ","), strings.Join(bindings, ","), strings.Join(policies, ","))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				readOneVHost(b, source)
			}
		})
	}
}
