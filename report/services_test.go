package report

import (
	"slices"
	"strings"
	"testing"

	"dlxbench/result"
)

func TestAServiceShowsOnlyWhatWasMeasured(t *testing.T) {
	for want, service := range map[string]result.Service{
		"done by: log; exits of its own: 2; CPU time: 400 ms; peak memory: 27 MiB; prefetch: 10; attempt 1 to 2: 304 ms (302 ms to 314 ms); attempt 2 to 3: 2 s; output: 1-w.log": {
			Done: "log", Exits: 2, CPU: new(0.4), MaxRSS: new(int64(27 << 20)), Prefetch: new(10), Output: "1-w.log",
			RetryGaps: []result.RetryGap{{Count: 9, Min: 0.302, Mean: 0.304, Max: 0.314}, {Count: 1, Min: 2, Mean: 2, Max: 2}},
		},
		"done by: ack; prefetch: unlimited":    {Done: "ack", Prefetch: new(0)},
		"done by: ack; prefetch: none (polls)": {Done: "ack"},
	} {
		run := &result.Run{Services: []result.Service{service}, Consumers: []result.Consumer{{Attempts: 1}}}
		if got := strings.Join(ServiceFacts(run, ""), "; "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTheSummaryCutsAnEndlessRetryShort(t *testing.T) {
	run := retryingRun()
	run.Services = []result.Service{{Name: "api", Done: "ack", RetryGaps: slices.Repeat([]result.RetryGap{{Count: 1}}, 50)}}
	got := summary(t, run, starvedRun())
	for text, want := range map[string]bool{"Service api": true, "attempt 6 to 7": true, "attempt 7 to 8": false, "later attempts": true, "polls": false} {
		if strings.Contains(got, text) != want {
			t.Errorf("%q: want %v in\n%s", text, want, got)
		}
	}
}
