package audit

import (
	"slices"
	"strings"
	"testing"

	"dlxbench/internal/judge"
	"dlxbench/result"
	"dlxbench/scenarios"
)

func TestAnAllowedCauseExcusesOnlyWhatItLost(t *testing.T) {
	type causes = map[string]result.Gone
	const early, late, stop, transient = result.AckBeforeDone, result.AckBeforeRepublish, result.LostAtStop, result.NotPersistent
	flows := []result.Flow{
		{Route: result.Route{From: "q", Move: result.MoveAck}},
		{Route: result.Route{From: "q", Move: result.MoveRepublish, To: []string{"failed"}}},
		{Route: result.Route{From: "trial", Move: result.MovePublish, To: []string{"q"}}},
	}
	stopped := result.Service{LostAtStop: 3, Losses: causes{stop: {Lost: 3}}}
	acksEarly := result.Service{AckedUndone: 9, PoisonAcked: 1, Losses: causes{early: {Lost: 1}, late: {Lost: 1, PoisonDropped: 1}}}
	rejectsFirst := result.Service{Republishes: result.Republishes{AfterAck: 1}, Losses: causes{late: {GoodDropped: 1}}}
	both := result.Service{LostAtStop: 1, AckedUndone: 1, Losses: causes{stop: {Lost: 1}, early: {Lost: 1}}}
	sendsTransient := result.Service{Republishes: result.Republishes{Transient: 2}}
	for _, c := range []struct {
		name, trial, allow         string
		service                    result.Service
		lost                       [3]int64 // by flow
		goodDropped, poisonDropped int64
		want                       string // the verdict, and the defects that fail
	}{
		{"all lost at the stop", "stop", stop, stopped, [3]int64{3}, 0, 0, "pass"},
		{"not allowed", "stop", "", stopped, [3]int64{3}, 0, 0, "fail lost-at-stop"},
		{"one more lost", "stop", stop, stopped, [3]int64{4}, 0, 0, "fail messages-lost"},
		{"one more lost, and nothing allowed", "stop", "", stopped, [3]int64{4}, 0, 0, "fail messages-lost lost-at-stop"},
		{"a good one dropped too", "stop", stop, stopped, [3]int64{3}, 1, 0, "fail good-dropped"},
		{"only a check sees the poison", "stop", stop, stopped, [3]int64{3}, 0, 1, "fail"},
		{"a second cause", "stop", stop, both, [3]int64{2}, 0, 0, "fail ack-before-done"},
		{"an early ack is before the republish too", "crash-points", early, acksEarly, [3]int64{2}, 0, 1, "pass"},
		{"more poison than the crashes took", "crash-points", early, acksEarly, [3]int64{2}, 0, 2, "fail poison-dropped"},
		{"dropped by a crash", "crash-points", late, rejectsFirst, [3]int64{}, 1, 0, "pass"},
		{"dropped without one too", "crash-points", late, rejectsFirst, [3]int64{}, 2, 0, "fail good-dropped"},
		{"a drop does not excuse a loss", "crash-points", late, rejectsFirst, [3]int64{1}, 1, 0, "fail messages-lost"},
		{"transient republishes", "broker-restart", transient, sendsTransient, [3]int64{0, 2}, 0, 0, "pass"},
		{"more than were transient", "broker-restart", transient, sendsTransient, [3]int64{0, 3}, 0, 0, "fail messages-lost"},
		{"swallowed at a restart", "broker-restart", transient, sendsTransient, [3]int64{1, 1}, 0, 0, "fail messages-lost"},
		{"a transient queue", "broker-restart", transient, result.Service{TransientQueues: []string{"q"}}, [3]int64{0, 0, 5}, 0, 0, "pass"},
		{"another queue is transient", "broker-restart", transient, result.Service{TransientQueues: []string{"failed"}}, [3]int64{0, 2, 1}, 0, 0, "fail messages-lost"},
	} {
		t.Run(c.name, func(t *testing.T) {
			lost := c.lost[0] + c.lost[1] + c.lost[2]
			good := &result.Good{Ledger: result.Ledger{Published: 20, Processed: 20 - lost - c.goodDropped, Lost: lost, Dropped: c.goodDropped}}
			c.service.Name, c.service.Strikes = "w", []result.Strike{{}}
			run := &result.Run{
				Complete: true, Census: result.Census{Finished: true}, Allow: []string{c.allow}, Checks: []result.Check{{Check: poisonKept}}, Flows: flows, Faults: []result.Fault{{}},
				Messages: result.Ledger{Published: 25, Lost: lost, Dropped: c.goodDropped + c.poisonDropped}, Good: good,
				Poison:    result.Poison{Ledger: &result.Ledger{Published: 5, Dropped: c.poisonDropped}},
				Consumers: []result.Consumer{{Name: "w", Queue: "q", Good: good}}, Services: []result.Service{c.service},
				Queues: map[string]*result.Queue{"q": {}, "failed": {}},
			}
			for flow, count := range c.lost {
				run.Losses = append(run.Losses, result.Loss{Flow: flow, Count: count})
			}
			judge.Run(run)
			a := Audit{base: &scenarios.Plan{Allow: run.Allow}, playing: &scenarios.Plan{}}
			line := a.assess(&trials[slices.Index(Names(), c.trial)], run)
			got := []string{string(line.Verdict)}
			for _, d := range line.Defects {
				if d.Verdict == result.Fail {
					got = append(got, d.Code)
				}
			}
			if strings.Join(slices.Compact(got), " ") != c.want {
				t.Errorf("got %v, want %s\n%+v", got, c.want, line)
			}
		})
	}
}
