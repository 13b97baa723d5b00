package figure

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"dlxbench/result"
)

func measuredRun() *result.Run {
	return &result.Run{
		Complete: true, Window: 10, Census: result.Census{Finished: true},
		Messages: result.Ledger{Published: 100, Processed: 90, Parked: 10},
		Latency:  &result.Latency{Dist: result.Dist{Count: 90, Mean: 0.02, P50: 0.01, P99: 0.1}},
		Poison:   result.Poison{Share: new(0.01)},
		Delays: map[string]*result.Delay{
			"orders.retry": {Late: &result.Dist{Count: 1, Min: -0.002, P99: 0.03}},
			"a<b":          {Late: &result.Dist{Count: 1, P99: 0.01}},
		},
		Queues:    map[string]*result.Queue{"orders": {}, "orders.dlq": {Growth: new(9.5), Reasons: map[string]int64{"rejected": 10}}},
		Consumers: []result.Consumer{{Name: "audit", Busy: 0.1}, {Name: "workers", Busy: 0.5}},
		Services:  []result.Service{{Name: "0", Exits: 1}, {Name: "api", Exits: 2, CPU: new(0.5), MaxRSS: new(int64(1024))}},
		Faults:    []result.Fault{{End: new(2.0), Recovery: new(1.5)}},
		Harness:   result.Harness{MaxRSS: new(int64(50_000_000))},
	}
}

func TestEveryNumberHasAUnit(t *testing.T) {
	for _, shape := range pathShapes(reflect.TypeFor[result.Run](), "") {
		path, err := ParsePath(shape)
		if err != nil || !slices.Contains([]Unit{UnitSeconds, UnitRate, UnitCount, UnitShare, UnitBytes, UnitPlain}, path.Unit()) {
			t.Errorf("%s (%s) has the unit tag %q: %v", shape, path.leaf, path.Unit(), err)
		}
		for _, trait := range path.traits {
			if !slices.Contains([]string{"", windowed, census, useful, untimed, accrues, waited, cpu}, trait) {
				t.Errorf("%s has the unknown trait %q", shape, trait)
			}
		}
		path.Values(&result.Run{}) // none may trip over what is absent
		path.Values(measuredRun())
	}
}

func TestPathsReadARun(t *testing.T) {
	for text, want := range map[string]string{
		"latency.p99":                        "seconds true latency.p99=0.1",
		"retried_latency.p99":                "seconds true retried_latency.p99=null",
		"delays[*].late.p99":                 "seconds true delays[a<b].late.p99=0.01 delays[orders.retry].late.p99=0.03",
		"delays[gone].nominal.max":           "seconds false delays[gone].nominal.max=null",
		"queues.orders.growth":               "rate false queues[orders].growth=null",
		"queues[*].reasons[rejected]":        "count false queues[orders].reasons[rejected]=0 queues[orders.dlq].reasons[rejected]=10",
		"queues[orders.dlq].reasons[expird]": "count false queues[orders.dlq].reasons[expird]=null",
		"queues[gone].reasons[expired]":      "count false queues[gone].reasons[expired]=null",
		"consumers[workers].busy":            "share false consumers[workers].busy=0.5",
		"services[*].exits":                  "count false services[0].exits=1 services[api].exits=2",
		"services[api].cpu":                  "seconds false services[api].cpu=0.5",
		"services.api.max_rss":               "bytes false services[api].max_rss=1024",
		"services[0].cpu":                    "seconds false services[0].cpu=null",
		"services[1].exits":                  "count false services[1].exits=null",
		"faults[0].recovery":                 "seconds true faults[0].recovery=1.5",
		"faults[1].recovery":                 "seconds true faults[1].recovery=null",
		"flows[*].count":                     "count false",
		"complete":                           "plain false complete=1",
	} {
		path, err := ParsePath(text)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(path.Unit(), " ", path.IsTiming())
		for _, v := range path.Values(measuredRun()) {
			got += " " + v.Path + "=" + shown(v.Value)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func shown(value *float64) string {
	if value == nil {
		return "null"
	}
	return fmt.Sprint(*value)
}

func TestBadChecksAreRefusedWithWhatWouldBeRight(t *testing.T) {
	for text, want := range map[string]string{
		"latncy.p99 < 1s":                   `did you mean "latency.p99"`,
		"delays[orders.retry].lat.p99 < 1s": `did you mean "delays[orders.retry].late.p99"`,
		"goodput > 10":                      `did you mean "deliveries.goodput"`,
		"latency < 1s":                      `did you mean "latency.`,
		"faults.recovery < 1s":              `did you mean "faults[*].recovery"`,
		"faults[-1].recovery < 1s":          "count from [0]",
		"variant == 1":                      "is not a number",
		"latency.p99 < 250":                 "has no unit; write 250s or 250ms",
		"latency.p99 < 1%":                  "is not a duration",
		"deliveries.goodput > 1s":           "is not a rate",
		"publish.count < 1%":                "is not a whole number",
		"poison.share < 5":                  "write 5%",
		"harness.max_rss < 5m":              "reads as minutes",
		"deliveries.amplification < 2/s":    "is not a plain number",
		"messages.lost = 0":                 "write a path",
		"messages.lost => 0":                "write a path",
		"latency.p99 <":                     "write a path",
	} {
		if _, err := ParseCondition(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
