package result

import (
	"strings"
	"testing"
)

// sound is a finished run of one group on queue q, with 1,000 good messages that were all processed.
func sound(change func(*Run)) *Run {
	whole := Ledger{Published: 1000, Processed: 1000}
	run := &Run{
		Complete: true, Window: 10, Elapsed: 10, Census: Census{Finished: true}, Messages: whole, Good: &Good{Ledger: whole}, Poison: Poison{Ledger: &Ledger{}},
		Publish: Publish{Count: 1000, Rate: 100, TargetRate: new(100.0), ScheduledRate: new(100.0)}, Broker: Broker{Version: "4.2.5"},
		Queues: map[string]*Queue{"q": {Role: RoleWork, Load: EvenLoad, MaxDepth: new(int64(40))}},
		Flows:  []Flow{{Route: Route{From: "p", Move: MovePublish, To: []string{"q"}}, Count: 1000}},
	}
	run.Consumers = []Consumer{{Name: "c", Queue: "q", Planned: 1, Slots: 10, Attempts: 1000, Good: run.Good}}
	change(run)
	return run
}

func TestTheDefaultVerdictAndHowItIsOverruled(t *testing.T) {
	dropped := func(r *Run) { r.Good.Dropped = 30 }
	lost := func(r *Run) { r.Messages.Lost, r.Good.Lost, r.Poison.Lost = 3, 2, 1 }
	unsent := func(r *Run) { r.Publish.Rate, r.Publish.Unsent = 70, 300 }
	filling := func(r *Run) {
		for i := range 10 {
			r.Series = append(r.Series, Sample{T: float64(i + 1), Span: 1, Published: 100, Depth: map[string]int64{"q": int64(20 * i)}})
		}
	}
	fault := func(do, target string, at, end float64) func(*Run) {
		return func(r *Run) { r.Faults = []Fault{{Do: do, Target: target, At: at, End: &end, Recovery: new(0.0)}} }
	}
	check := func(text string) func(*Run) { return func(r *Run) { r.Checks = append(r.Checks, Check{Check: text}) } }
	allow := func(code string) func(*Run) { return func(r *Run) { r.Allow = []string{code} } }
	scaled := func(r *Run) { r.TimeScale = 4 }
	requeueing := func(r *Run) {
		r.Queues["q"].Type, r.Consumers[0].MaxAttempts = "quorum", 9
		r.Flows = append(r.Flows, Flow{Route: Route{From: "q", Move: MoveRequeue}, Count: 99})
	}
	limit := func(n int64) func(*Run) { return func(r *Run) { r.Queues["q"].MaxLength = &n } }
	type changes = []func(*Run)
	for name, c := range map[string]struct {
		changes
		want Verdict
	}{
		"sound":                                   {nil, Pass},
		"good ones parked":                        {changes{func(r *Run) { r.Good.Parked = 500 }}, Pass},
		"good ones dropped":                       {changes{dropped}, Fail},
		"within a share":                          {changes{dropped, check("good.dropped < 5%")}, Pass},
		"beyond a share":                          {changes{dropped, check("good.dropped < 3%")}, Fail},
		"within the group's":                      {changes{dropped, check("consumers[c].good.dropped < 31")}, Pass},
		"a check on another path":                 {changes{dropped, check("messages.dropped < 50%")}, Fail},
		"allowed":                                 {changes{dropped, allow(GoodDropped)}, Pass},
		"loss allowed":                            {changes{lost, allow(MessagesLost)}, Pass},
		"half of the loss checked":                {changes{lost, check("good.lost < 1%")}, Fail},
		"all of the loss checked":                 {changes{lost, check("good.lost < 1%"), check("poison.lost < 2")}, Pass},
		"load not offered":                        {changes{unsent}, Unknown},
		"because of a cut":                        {changes{unsent, fault("connection-cut", "p", 7, 10)}, Pass},
		"a cut too short for that":                {changes{unsent, fault("connection-cut", "p", 7, 7.1)}, Unknown},
		"a cut of the consumers":                  {changes{unsent, fault("connection-cut", "c", 7, 10)}, Unknown},
		"never confirmed":                         {changes{func(r *Run) { r.Messages.Unknown = 1 }}, Unknown},
		"filling":                                 {changes{filling}, Fail},
		"filling in a burst":                      {changes{filling, func(r *Run) { r.Queues["q"].Load = "" }}, Pass},
		"filling through a fault":                 {changes{filling, fault("consumer-slow", "", 1, 9)}, Pass},
		"filling long after a fault":              {changes{filling, fault("consumer-crash", "", 1, 1)}, Fail},
		"filling beside another group's fault":    {changes{filling, fault("consumer-pause", "other", 1, 9), func(r *Run) { r.Consumers = append(r.Consumers, Consumer{Name: "other"}) }}, Fail},
		"filling slow handlers":                   {changes{filling, func(r *Run) { r.Consumers[0].Handlers = 200 }}, Pass},
		"doomed, with a check that cannot see it": {changes{check("good.dropped == 0"), func(r *Run) { r.Doomed = []Doomed{{Queue: "q", Good: 1, End: Route{DeadEnd: NoDeadLetter}}} }}, Unknown},
		"nothing for the consumer":                {changes{func(r *Run) { r.Good.Ledger = Ledger{} }}, Unknown},
		"scaled, with holds":                      {changes{scaled, func(r *Run) { r.Consumers[0].Busy, r.Consumers[0].Held = 0.3, 0.25 }}, Unknown},
		"scaled, with no failure drawn":           {changes{scaled, func(r *Run) { r.Consumers[0].Untried = true }}, Unknown},
		"scaled, far from a limit":                {changes{scaled, limit(200)}, Pass},
		"scaled, near a length":                   {changes{scaled, limit(100)}, Unknown},
		"scaled, requeues by count":               {changes{scaled, requeueing}, Pass},
		"scaled, requeues in an outage":           {changes{scaled, requeueing, fault("dependency-outage", "", 1, 2)}, Unknown},
		"scaled, a count that may grow":           {changes{scaled, dropped, check("good.dropped < 100")}, Unknown},
		"scaled, a share that would not":          {changes{scaled, dropped, check("good.dropped < 10%")}, Pass},
	} {
		run := sound(func(r *Run) {
			for _, change := range c.changes {
				change(r)
			}
		})
		for range 2 { // judging again gives the same
			if Judge(run); run.Verdict != c.want {
				t.Errorf("%s: %s, want %s: %+v %+v", name, run.Verdict, c.want, run.Findings, run.Checks)
			}
		}
	}
}

func TestGoodPendingSaysWhatDrainWouldSettleThem(t *testing.T) {
	run := sound(func(r *Run) { r.Good.Pending, r.Queues["q"].Chain = 5, 50 })
	if got := Findings(run)[0].Message; !strings.HasSuffix(got, "About drain: 1m0s would settle them.") {
		t.Error(got)
	}
}

func TestAnExpectedFailureLeavesTheResultAlone(t *testing.T) {
	for verdict, want := range map[Verdict]Verdict{Fail: Pass, Pass: Fail, Unknown: Unknown} {
		if got := (&Result{Runs: []*Run{{Verdict: verdict, Expect: Fail}}}).Verdict(); got != want {
			t.Errorf("%s where fail was expected gives %s, want %s", verdict, got, want)
		}
	}
}

func TestAGateSharesTheDoubtsOfACheck(t *testing.T) {
	twoGroups := func(slow float64) func(*Run) {
		return func(r *Run) {
			r.Latency = &Latency{Dist: Dist{Count: 1000, P99: 0.01}}
			r.Consumers = []Consumer{{Name: "a", Latency: r.Latency}, {Name: "b", Latency: &Latency{Dist: Dist{Count: 5, P99: slow}}}}
		}
	}
	for name, c := range map[string]struct {
		gate  string
		other func(*Run)
		want  Verdict
	}{
		"the same":         {"messages.lost=0", twoGroups(0.01), Pass},
		"held":             {"messages.lost=0", func(r *Run) { r.Census.Held = 3 }, Unknown},
		"a lighter load":   {"messages.lost=0", func(r *Run) { r.Publish.Rate, r.Publish.Unsent = 70, 300 }, Unknown},
		"one group slower": {"latency.p99=10%", twoGroups(1), Fail},
	} {
		other := sound(c.other)
		Judge(other)
		if got := compared(t, c.gate, &Result{Runs: []*Run{sound(twoGroups(0.01))}}, &Result{Runs: []*Run{other}}); got.Verdict != c.want {
			t.Errorf("%s: %+v, want %s", name, got.Gates, c.want)
		}
	}
}
