package judge

import (
	"strings"
	"testing"

	"dlxbench/result"
)

// sound is a finished run of one group on queue q, with 1,000 good messages that were all processed.
func sound(change func(*result.Run)) *result.Run {
	whole := result.Ledger{Published: 1000, Processed: 1000}
	run := &result.Run{
		Complete: true, Window: 10, Elapsed: 10, Census: result.Census{Finished: true}, Messages: whole, Good: &result.Good{Ledger: whole}, Poison: result.Poison{Ledger: &result.Ledger{}},
		Publish: result.Publish{Count: 1000, Rate: 100, TargetRate: new(100.0), ScheduledRate: new(100.0)}, Broker: result.Broker{Version: "4.2.5"},
		Queues: map[string]*result.Queue{"q": {Role: result.RoleWork, Load: result.EvenLoad, MaxDepth: new(int64(40))}},
		Flows:  []result.Flow{{Route: result.Route{From: "p", Move: result.MovePublish, To: []string{"q"}}, Count: 1000}},
	}
	run.Consumers = []result.Consumer{{Name: "c", Queue: "q", Planned: 1, Slots: 10, Attempts: 1000, Good: run.Good}}
	change(run)
	return run
}

func TestTheDefaultVerdictAndHowItIsOverruled(t *testing.T) {
	dropped := func(r *result.Run) { r.Good.Dropped = 30 }
	lost := func(r *result.Run) { r.Messages.Lost, r.Good.Lost, r.Poison.Lost = 3, 2, 1 }
	unsent := func(r *result.Run) { r.Publish.Rate, r.Publish.Unsent = 70, 300 }
	filling := func(r *result.Run) {
		for i := range 10 {
			r.Series = append(r.Series, result.Sample{T: float64(i + 1), Span: 1, Published: 100, Depth: map[string]int64{"q": int64(20 * i)}})
		}
	}
	fault := func(do, target string, at, end float64) func(*result.Run) {
		return func(r *result.Run) {
			r.Faults = []result.Fault{{Do: do, Target: target, At: at, End: &end, Recovery: new(0.0)}}
		}
	}
	check := func(text string) func(*result.Run) {
		return func(r *result.Run) { r.Checks = append(r.Checks, result.Check{Check: text}) }
	}
	allow := func(code string) func(*result.Run) { return func(r *result.Run) { r.Allow = []string{code} } }
	scaled := func(r *result.Run) { r.TimeScale = 4 }
	requeueing := func(r *result.Run) {
		r.Queues["q"].Type, r.Consumers[0].MaxAttempts = "quorum", 9
		r.Flows = append(r.Flows, result.Flow{Route: result.Route{From: "q", Move: result.MoveRequeue}, Count: 99})
	}
	limit := func(n int64) func(*result.Run) { return func(r *result.Run) { r.Queues["q"].MaxLength = &n } }
	type changes = []func(*result.Run)
	for name, c := range map[string]struct {
		changes
		want result.Verdict
	}{
		"sound":                                {nil, result.Pass},
		"good ones parked":                     {changes{func(r *result.Run) { r.Good.Parked = 500 }}, result.Pass},
		"good ones dropped":                    {changes{dropped}, result.Fail},
		"within a share":                       {changes{dropped, check("good.dropped < 5%")}, result.Pass},
		"beyond a share":                       {changes{dropped, check("good.dropped < 3%")}, result.Fail},
		"within the group's":                   {changes{dropped, check("consumers[c].good.dropped < 31")}, result.Pass},
		"a check on another path":              {changes{dropped, check("messages.dropped < 50%")}, result.Fail},
		"allowed":                              {changes{dropped, allow(result.GoodDropped)}, result.Pass},
		"loss allowed":                         {changes{lost, allow(result.MessagesLost)}, result.Pass},
		"half of the loss checked":             {changes{lost, check("good.lost < 1%")}, result.Fail},
		"all of the loss checked":              {changes{lost, check("good.lost < 1%"), check("poison.lost < 2")}, result.Pass},
		"load not offered":                     {changes{unsent}, result.Unknown},
		"because of a cut":                     {changes{unsent, fault("connection-cut", "p", 7, 10)}, result.Pass},
		"a cut too short for that":             {changes{unsent, fault("connection-cut", "p", 7, 7.1)}, result.Unknown},
		"a cut of the consumers":               {changes{unsent, fault("connection-cut", "c", 7, 10)}, result.Unknown},
		"never confirmed":                      {changes{func(r *result.Run) { r.Messages.Unknown = 1 }}, result.Unknown},
		"filling":                              {changes{filling}, result.Fail},
		"filling in a burst":                   {changes{filling, func(r *result.Run) { r.Queues["q"].Load = "" }}, result.Pass},
		"filling through a fault":              {changes{filling, fault("consumer-slow", "", 1, 9)}, result.Pass},
		"filling long after a fault":           {changes{filling, fault("consumer-crash", "", 1, 1)}, result.Fail},
		"filling beside another group's fault": {changes{filling, fault("consumer-pause", "other", 1, 9), func(r *result.Run) { r.Consumers = append(r.Consumers, result.Consumer{Name: "other"}) }}, result.Fail},
		"filling slow handlers":                {changes{filling, func(r *result.Run) { r.Consumers[0].Handlers = 200 }}, result.Pass},
		"doomed, with a check that cannot see it": {changes{check("good.dropped == 0"), func(r *result.Run) {
			r.Doomed = []result.Doomed{{Queue: "q", Good: 1, End: result.Route{DeadEnd: result.NoDeadLetter}}}
		}}, result.Unknown},
		"nothing for the consumer":       {changes{func(r *result.Run) { r.Good.Ledger = result.Ledger{} }}, result.Unknown},
		"scaled, with holds":             {changes{scaled, func(r *result.Run) { r.Consumers[0].Busy, r.Consumers[0].Held = 0.3, 0.25 }}, result.Unknown},
		"scaled, with no failure drawn":  {changes{scaled, func(r *result.Run) { r.Consumers[0].Untried = true }}, result.Unknown},
		"scaled, far from a limit":       {changes{scaled, limit(200)}, result.Pass},
		"scaled, near a length":          {changes{scaled, limit(100)}, result.Unknown},
		"scaled, requeues by count":      {changes{scaled, requeueing}, result.Pass},
		"scaled, requeues in an outage":  {changes{scaled, requeueing, fault("dependency-outage", "", 1, 2)}, result.Unknown},
		"scaled, a count that may grow":  {changes{scaled, dropped, check("good.dropped < 100")}, result.Unknown},
		"scaled, a share that would not": {changes{scaled, dropped, check("good.dropped < 10%")}, result.Pass},
	} {
		run := sound(func(r *result.Run) {
			for _, change := range c.changes {
				change(r)
			}
		})
		for range 2 { // judging again gives the same
			if Run(run); run.Verdict != c.want {
				t.Errorf("%s: %s, want %s: %+v %+v", name, run.Verdict, c.want, run.Findings, run.Checks)
			}
		}
	}
}

func TestGoodPendingSaysWhatDrainWouldSettleThem(t *testing.T) {
	run := sound(func(r *result.Run) { r.Good.Pending, r.Queues["q"].Chain = 5, 50 })
	if got := Findings(run)[0].Message; !strings.HasSuffix(got, "About drain: 1m0s would settle them.") {
		t.Error(got)
	}
}
