package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"dlxbench/result"
)

// outline writes a plan's queues and its first consumer's steps on one line.
func outline(p *Plan) string {
	var parts []string
	for _, q := range p.Queues {
		text := q.Name
		if q.TTL != nil {
			text += fmt.Sprint(" ttl=", *q.TTL)
		}
		if q.DeliveryLimit != nil {
			text += fmt.Sprint(" limit=", *q.DeliveryLimit)
		}
		if q.DeadLetter != nil {
			text += " >" + *q.DeadLetter.Key
		}
		parts = append(parts, text)
	}
	for _, s := range p.Consumers[0].OnFailure.Steps {
		text := fmt.Sprintf("%dx %s %s", s.Times, s.Do, s.To.Key)
		if s.Expiration != nil {
			text += fmt.Sprint(" ", *s.Expiration, "~", s.Jitter)
		}
		parts = append(parts, strings.TrimSpace(text+wordIf(s.For > 0, s.For.String())+wordIf(s.WithReject, "by reject")))
	}
	return strings.Join(parts, "; ")
}

func TestStrategiesExpand(t *testing.T) {
	for _, c := range []struct {
		strategy string
		scale    float64
		want     string
	}{
		{"ladder, delays: [200ms, 200ms, 300s]", 100, "q; q.retry.200ms ttl=2ms >q; q.retry.5m ttl=3s >q; q.dlq; " +
			"1x republish q.retry.200ms; 1x republish q.retry.200ms; 1x republish q.retry.5m; 1x republish q.dlq"},
		{"backoff, delay: 1s, max: 3s, jitter: 20%", 1, "q; q.retry >q; q.dlq; " +
			"1x republish q.retry 1s~0.2; 1x republish q.retry 2s~0.2; 1x republish q.retry 3s~0.2; 1x republish q.dlq"},
		{"backoff, delay: 1s, factor: 1.5, retries: 2", 7, "q; q.retry >q; q.dlq; 1x republish q.retry 143ms~0; 1x republish q.retry 214ms~0; 1x republish q.dlq"},
		{"delivery-limit, retries: 2", 1, "q limit=2 >q.dlq; q.dlq; 1x requeue by reject"},
		{"in-process, delay: 1s", 10, "q >q.dlq; q.dlq; 3x hold 100ms; 1x reject"},
		{"in-process, delay: 1s, retries: 0", 1, "q >q.dlq; q.dlq; 1x reject"},
	} {
		plans, err := expandText(edited("orders", "q", "{}", "{type: quorum}")+"    strategy: {type: "+c.strategy+"}\n", Options{TimeScale: c.scale})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, outline(plans[0]), c.want)
	}
}

func TestTimeScaleEqualsDividingTheFilesTimes(t *testing.T) {
	const text = `{duration: 9T, drain: 8T, queues: {q: {ttl: 7T, expires: 6T}},
publishers: {p: {to: q, messages: 500, expiration: [5T, 0s], stages: [{for: 4T, rate: 100}]}},
consumers: {c: {queue: q, work: 1s, fail: {over_capacity: 50}, on_failure: {steps: [{do: hold, for: 3T}, {do: republish, to: q, expiration: 2T}]}}}}`
	plans, err := expandText(strings.ReplaceAll(text, "T", "m"), Options{TimeScale: 60})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(plans[0].Scaled, result.ScaledTime{Written: 300, Played: 5}) {
		t.Errorf("5m is not among %v", plans[0].Scaled)
	}
	plans[0].Scaled = nil
	equal(t, plans[0], mustPlan(t, strings.ReplaceAll(text, "T", "s")))
}

func TestWhatTheBrokerWouldRefuseOrIgnoreNamesItsLine(t *testing.T) {
	strategy := func(text string) string { return orders + "    strategy: {type: " + text + "}\n" }
	for _, c := range []struct{ text, want string }{
		{strategy("delivery-limit"), ":10: strategy delivery-limit needs a quorum queue"},
		{edited("{}", "{type: quorum, delivery_limit: 9}") + "    strategy: delivery-limit\n", `:10: strategy delivery-limit with 3 retries needs that delivery_limit, but "orders" has 9`},
		{strategy("ladder, delays: []"), ":10: delays: the list is empty"},
		{strategy("ladder, delays: [1s, 0s]"), ":10: delays: 0s is too small"},
		{strategy("ladder, delays: [99ms]"), ":10: delays: --time-scale 100 takes 99ms below the broker's 1 ms; use a scale of at most 99"},
		{strategy("backoff, delay: 2s, max: 1s"), ":10: strategy backoff: max is below delay"},
		{strategy("backoff, delay: 1s, factor: 0.5"), ":10: factor: 0.5 is not a number of 1 or more"},
		{strategy("backoff, delay: 1s, retries: 99"), ":10: strategy backoff: retry 26 would wait more than 8760h"},
		{strategy("backoff, delay: 1s, max: 1s, retries: 1000"), ":10: strategy backoff takes at most 999 retries"},
		{edited("{}", "{}\n  orders.retry.1s: {}") + "    strategy: {type: ladder, delays: 1s}\n", `:4: queue "orders.retry.1s" collides`},
		{edited("{}", "{ttl: 10ms}"), ":3: ttl: --time-scale"},
		{edited("{}", "{expires: 10ms}"), ":3: expires: --time-scale"},
		{edited("1000", "1, expiration: [1s, 10ms]"), ":5: expiration: --time-scale"},
		{edited("1000", "1, priority: [0, 5]"), `:5: publisher "shop": every queue here ignores priority`},
		{edited("{}", "{type: quorum, overflow: reject-publish-dlx}"), `:3: queue "orders": a quorum queue treats`},
		{edited("{}", "{overflow: reject-publish}"), `:3: queue "orders": overflow does nothing without a limit`},
		{edited("{}", "{dead_letter: {exchange: x, at_least_once: true}}"), `:3: queue "orders": at_least_once needs type: quorum`},
		{edited("{}", "{type: quorum, dead_letter: {exchange: x, at_least_once: true}}"), `:3: queue "orders": the broker ignores at_least_once`},
		{edited("{}", "{type: quorum, arguments: {x-queue-mode: lazy}}"), `:3: queue "orders": a quorum queue takes no x-queue-mode`},
		{edited("{}", "{bind: [{exchange: amq.match, arguments: {x-match: al}}]}"), `:3: x-match: al is unknown`},
		{edited("{}", "{exclusive: true}") + "    count: 2\n", `:10: consumer "workers": exclusive queue`},
		{edited("{}", "{exclusive: true}") + "  more: {queue: orders}\n", `:10: consumer "more": exclusive queue`},
		{orders + "    on_failure: {counter: x-delivery-count, steps: [{do: requeue}]}\n", `:10: consumer "workers": classic queue "orders" never sets`},
	} {
		if _, err := expandText(c.text, Options{TimeScale: 100}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
