package report

import (
	"strings"
	"testing"
	"time"

	"dlxbench/result"
)

func TestProgressPrintsPhasesAndOneLineASecond(t *testing.T) {
	var out strings.Builder
	lines := NewProgressLines(&out, "dlx")
	lines.Observe(result.Progress{Phase: result.Declaring})
	for i := range int64(9) {
		lines.Observe(result.Progress{Phase: result.Publishing, Limit: 2 * time.Second, Sample: &result.Sample{
			T: float64(i+1) / 4, Span: 0.25, Published: 250, Processed: 200, Poison: i,
			Depth: map[string]int64{"orders": 20 - i, "orders.dlq": 1},
		}})
	}
	lines.Observe(result.Progress{Phase: result.Counting})
	want := `dlx: publishing for up to 2 s
dlx:   1s  published 1,000/s  goodput 800/s  poison 6/s  queued 18
dlx:   2s  published 1,000/s  goodput 800/s  poison 22/s  queued 14
dlx: census
`
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
}

func TestALongPhaseWithoutLoadCountsOnceASecond(t *testing.T) {
	var out strings.Builder
	lines := NewProgressLines(&out, "a")
	for i := range int64(10) {
		lines.Observe(result.Progress{Phase: result.Declaring, Elapsed: time.Duration(i) * 250 * time.Millisecond, Done: 300 * i, Total: 10000})
	}
	if want := "a: declaring: 1,200 of 10,000 queues\na: declaring: 2,400 of 10,000 queues\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
