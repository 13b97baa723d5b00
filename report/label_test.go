package report

import (
	"slices"
	"strings"
	"testing"

	"dlxbench/result"
)

func TestLabelsHoldOnlyWhatDiffers(t *testing.T) {
	run := func(variant, rate, version string, repeat int) *result.Run {
		return &result.Run{Variant: variant, Sweep: &result.Sweep{Path: "publishers.shop.rate", Value: rate}, Broker: result.Broker{Version: version}, Repeat: repeat}
	}
	for _, c := range []struct {
		other *result.Run
		want  []string
	}{
		{run("b", "5", "4.2.5", 1), []string{"a", "b"}},
		{run("a", "9", "4.2.5", 1), []string{"rate=5", "rate=9"}},
		{run("a", "5", "3.13.7", 2), []string{"4.2.5 #1", "3.13.7 #2"}},
		{&result.Run{Variant: "b", Broker: result.Broker{Version: "4.2.5"}, Repeat: 1}, []string{"a rate=5", "b"}},
	} {
		first := run("a", "5", "4.2.5", 1)
		labels := Label([]*result.Run{first, c.other})
		if got := []string{labels[first], labels[c.other]}; !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestManyRunsTakeALineEach(t *testing.T) {
	var runs []*result.Run
	for repeat := range 12 {
		for _, run := range []*result.Run{starvedRun(), retryingRun()} {
			run.Repeat, run.Publish.Rate = repeat+1, 700
			runs = append(runs, run)
		}
	}
	text := summary(t, runs...)
	mustSay(t, text, "requeue #12 200/s ≥ 9 s - 0 8,000 0 unknown delay #1 990/s 8 ms 6 ms 100 0 0 unknown delay #2", "rate-not-reached also in: requeue #2;")
	if lines := strings.Count(text, "\n"); lines > 90 || strings.Contains(text, "SCALED") {
		t.Errorf("%d lines:\n%s", lines, text)
	}
}
