package report

import (
	"slices"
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

func TestATuningsWinnerKeepsItsNameInEveryReport(t *testing.T) {
	r := &result.Result{Tune: &result.Tune{}}
	for _, variant := range []string{"ladder", "delay"} {
		run := judged(variant, parking(0, 12))
		run.Set = result.Set{"c.retries": "3"}
		r.Runs, r.Ranking = append(r.Runs, run), append(r.Ranking, result.Rank{Variant: variant, Set: run.Set})
	}
	mustSay(t, firstScreen(t, r, 100), "dlq-growing (ladder retries=3)")
	mustSay(t, exported(t, Details, r), "The first candidate: ladder retries=3 Good", "dlq-growing (ladder retries=3)")
	mustSay(t, exported(t, Markdown, r), "| | ladder retries=3 |", "(ladder retries=3)")
}
