package runner_test

import (
	"slices"
	"strings"
	"testing"

	"dlxbench/result"
)

// codes lists a run's findings, without those that a busy machine can cause.
func codes(run *result.Run) string {
	var found []string
	for _, finding := range run.Findings {
		if finding.Code != result.RateNotReached && finding.Code != result.HarnessSaturated {
			found = append(found, finding.Code)
		}
	}
	return strings.Join(slices.Compact(found), " ")
}

func TestFindingsComeFromWhatTheBrokerDid(t *testing.T) {
	t.Parallel()
	const steady = "\nduration: 3s\npublishers: {p: {to: q, rate: 100}}"
	const consumer = "\nconsumers: {c: {queue: q, "
	for want, scenario := range map[string]string{
		"":            "queues: {q: {}}" + steady + consumer + "fail: {transient: 20%}, strategy: {type: ladder, delays: [50ms]}}}",
		"dlq-growing": "queues: {q: {}}" + steady + consumer + "fail: {poison: 20%}, strategy: {type: delay, delay: 50ms}}}",
		"poison-loop": "queues: {q: {}}" + burstToQ + consumer + "work: 1ms, fail: {poison: 5%}, strategy: requeue}}",
		"unbounded-retry": "drain: 3s\nqueues: {q: {dead_letter: {queue: w}}, w: {ttl: 100ms, dead_letter: {queue: q}}}" + burstToQ + consumer +
			"fail: {poison: 5%}}}",
		"backlog-growing good-pending":   "drain: 10ms\nqueues: {q: {}}" + steady + consumer + "work: 20ms}}",
		"retry-storm":                    "queues: {q: {}}" + burstToQ + consumer + "fail: {over_capacity: 10}, strategy: {type: delay, delay: 10ms}}}",
		"overflow-refused":               "queues: {q: {max_length: 10, overflow: reject-publish}}" + burstToQ,
		"messages-lost overflow-refused": "queues: {q: {ttl: 1ms, dead_letter: {queue: d}}, d: {max_length: 10, overflow: reject-publish}}" + burstToQ,
		"messages-lost queue-expired":    "queues: {q: {expires: 3s}}" + burstToQ,
		"messages-lost expiry-cycle":     "queues: {q: {ttl: 1ms, dead_letter: {queue: w}}, w: {ttl: 1ms, dead_letter: {queue: q}}}" + burstToQ,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			got := codes(play(t, scenario))
			if want == "retry-storm" { // whether its parked messages make a trend depends on the broker's speed
				got = strings.TrimSpace(strings.Replace(got, "dlq-growing", "", 1))
			}
			equal(t, "the findings", got, want)
		})
	}
}
