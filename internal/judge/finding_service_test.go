package judge

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"dlxbench/result"
)

func TestEachFindingOfAServiceAndItsVerdict(t *testing.T) {
	type service = result.Service
	type republishes = result.Republishes
	struck := func(cause string) []result.Strike {
		return []result.Strike{{Path: "retry", Point: "after-ack", Cause: cause}}
	}
	gaps := func(n int, gap float64) []result.RetryGap {
		return slices.Repeat([]result.RetryGap{{Count: 1, Min: gap, Mean: gap, Max: gap}}, n)
	}
	faulted := func(do string, end float64) func(*result.Run) {
		return func(r *result.Run) { r.Elapsed, r.Faults = 30, []result.Fault{{Do: do, End: &end}} }
	}
	attempts := func(n int64) func(*result.Run) {
		return func(r *result.Run) { r.Consumers[0].Planned, r.Consumers[0].MaxPoisonAttempts = 40, n }
	}
	interrupted := func(r *result.Run) { r.Complete = false }
	for _, tc := range []struct {
		name       string
		service    service
		change     func(*result.Run)
		code, says string         // of its only finding; "" for none
		verdict    result.Verdict // of the run; "" for pass
	}{
		{name: "sound", service: service{Prefetch: new(10), Republishes: republishes{Count: 9}, Strikes: struck("")}},

		{name: "acked before the answer", service: service{AckedUndone: 1}, code: result.AckBeforeDone},
		{name: "lost at a crash", service: service{LostAtCrash: 2}, code: result.AckBeforeDone, says: "lost 2 that way"},
		{name: "struck before the work", service: service{Strikes: struck(result.AckBeforeDone)}, code: result.AckBeforeDone, says: "1 crash point: retry after-ack"},
		{name: "an early ack explains its republishes", service: service{AckedUndone: 1, Republishes: republishes{AfterAck: 1, Unconfirmed: 1}}, code: result.AckBeforeDone},
		{name: "republished after the ack", service: service{LostAtCrash: 1, Republishes: republishes{AfterAck: 1}}, code: result.AckBeforeRepublish},
		{name: "struck before the republish", service: service{Strikes: struck(result.AckBeforeRepublish)}, code: result.AckBeforeRepublish, says: "1 crash point"},
		{name: "unconfirmed", service: service{Republishes: republishes{Count: 9, Unconfirmed: 4}}, code: result.UnconfirmedRepublish, says: "4 of 9"},

		{name: "transient queue", service: service{TransientQueues: []string{"wait"}}, code: result.NotPersistent, says: `"wait"`},
		{name: "transient republish", service: service{Republishes: republishes{Transient: 3}}, code: result.NotPersistent, says: "delivery mode 2"},
		{name: "lost at stop", service: service{LostAtStop: 3}, code: result.LostAtStop, says: "3 messages"},

		{name: "results, and no failure", service: service{Results: 9}, code: result.ResultsAssumed, says: "9 good messages", verdict: result.Unknown},
		{name: "results, and poison elsewhere", service: service{Results: 9, PoisonAtLast: 1}},
		{name: "results or parked", service: service{UnclearResults: 2}, code: result.NoProof, says: "2 good messages", verdict: result.Unknown},

		{name: "two kills", service: service{PoisonKills: 2}},
		{name: "crash loop that ended", service: service{PoisonKills: 3}, code: result.CrashLoop},
		{name: "crash loop explains the rest", service: service{PoisonKills: 3, PoisonOpen: 1, Exits: 3, Away: 20}, code: result.CrashLoop, verdict: result.Fail},
		{name: "poison acked", service: service{PoisonAcked: 1}, code: result.PoisonDropped, says: "no copy kept"},
		{name: "poison discarded", service: service{PoisonDiscarded: 1}, code: result.PoisonDropped, says: "dead-letter exchange"},
		{name: "poison open", service: service{PoisonOpen: 1}, change: attempts(45), code: result.PoisonPending, verdict: result.Unknown},
		{name: "poison open for too long", service: service{PoisonOpen: 1}, change: attempts(46), code: result.UnboundedRetry, verdict: result.Fail},
		{name: "poison open when interrupted", service: service{PoisonOpen: 1}, change: interrupted, verdict: result.Unknown},

		{name: "away", service: service{Away: 10}, code: result.NoReconnect, verdict: result.Fail},
		{name: "briefly away", service: service{Away: 9}, code: result.NoReconnect, says: "Lengthen drain", verdict: result.Unknown},
		{name: "away after a late cut", service: service{Away: 20}, change: faulted("connection-cut", 25), code: result.NoReconnect, verdict: result.Unknown},
		{name: "an outage is no excuse", service: service{Away: 20}, change: faulted("dependency-outage", 25), code: result.NoReconnect, verdict: result.Fail},
		{name: "away when interrupted", service: service{Away: 20}, change: interrupted, verdict: result.Unknown},

		{name: "no call", service: service{NoProof: true, Done: "dependency"}, code: result.NoProof, says: "DEPENDENCY_URL", verdict: result.Unknown},
		{name: "no line", service: service{NoProof: true, Done: "log"}, code: result.NoProof, says: "no line", verdict: result.Unknown},
		{name: "no output", service: service{NoProof: true, Done: "publish"}, code: result.NoProof, says: "published nothing", verdict: result.Unknown},
		{name: "acked at a crash", service: service{AckedAtCrash: 1}, code: result.NoProof, says: "stronger proof", verdict: result.Unknown},
		{name: "acked at the end", service: service{AckedAtEnd: 1}, code: result.NoProof, says: "Lengthen drain", verdict: result.Unknown},

		{name: "no prefetch", service: service{Prefetch: new(0)}, code: result.UnlimitedPrefetch},
		{name: "polls"},
		{name: "exited", service: service{Exits: 2, Output: "c.log"}, code: result.ServiceExited, says: "c.log"},
		{name: "exited in an outage", service: service{Exits: 1}, change: faulted("dependency-outage", 5), code: result.ServiceExited},
		{name: "exited at a cut", service: service{Exits: 1}, change: faulted("connection-cut", 5)},

		{name: "storm", service: service{RetryGaps: gaps(5, 0.02)}, code: result.RetryStorm},
		{name: "few quick retries", service: service{RetryGaps: gaps(4, 0.001)}},
		{name: "retries that back off", service: service{RetryGaps: append(gaps(4, 0.001), gaps(1, 0.06)...)}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.service.Name = "c"
			run := sound(func(r *result.Run) { r.Services = []service{tc.service} })
			if tc.change != nil {
				tc.change(run)
			}
			Run(run)
			var codes []string
			for _, f := range run.Findings {
				if codes = append(codes, f.Code); f.Queue != "q" || !strings.Contains(f.Message, tc.says) {
					t.Errorf("%+v is not about q, or lacks %q", f, tc.says)
				}
			}
			if want := cmp.Or(tc.verdict, result.Pass); strings.Join(codes, " ") != tc.code || run.Verdict != want {
				t.Errorf("got %s with %v, want %s with [%s]", run.Verdict, codes, want, tc.code)
			}
		})
	}
}
