package figure

import (
	"math"
	"reflect"
	"testing"

	"dlxbench/result"
)

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{
		"latency.p99 < 250ms", "delays[*].late.p99<=50 ms", "queues[a<b].growth > -20/s", "Poison.Share != 10 %",
		"faults[0].recovery < 5s", "harness.max_rss < 1GiB", "complete == yes", "series[*].flows[1] >= 1_000", "consumers.c.busy < 0.5",
	} {
		f.Add(seed)
	}
	run := &result.Run{
		Complete: true, Window: 1, Latency: &result.Latency{Dist: result.Dist{Count: 1}}, Delays: map[string]*result.Delay{"q": {}}, Queues: map[string]*result.Queue{"q": {}},
		Consumers: []result.Consumer{{Name: "c"}}, Faults: []result.Fault{{End: new(1.0)}}, Flows: []result.Flow{{}}, Series: []result.Sample{{Flows: []int64{1}}},
	}
	f.Fuzz(func(t *testing.T, text string) {
		check := Evaluate(run, text)
		c, err := ParseCondition(text)
		if err != nil {
			if check.Verdict != result.Unknown {
				t.Fatalf("%q is refused, yet its verdict is %s", text, check.Verdict)
			}
			return
		}
		if math.IsNaN(c.Threshold) || math.IsInf(c.Threshold, 0) || c.Path.Unit() == "" {
			t.Fatalf("%q reads as %+v", text, c)
		}
		if written := c.Path.String(); len(written) <= longestPath {
			if again, err := ParsePath(written); err != nil || !reflect.DeepEqual(again, c.Path) {
				t.Fatalf("the path of %q is written %q, which reads as %q, %v", text, written, again, err)
			}
		}
	})
}
