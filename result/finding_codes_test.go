package result

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func flowOf(from string, move Move, count int64, to ...string) Flow {
	return Flow{Route: Route{From: from, Move: move, To: to}, Count: count}
}

// losing is a run that lost 7 messages after this flow.
func losing(flow Flow, q Queue) Run {
	return Run{Messages: Messages{Published: 10, Lost: 7}, Losses: []Loss{{Count: 7}}, Flows: []Flow{flow}, Queues: map[string]*Queue{"q": &q}}
}

func deadEnding(kind DeadEnd) Run {
	return Run{Flows: []Flow{{Route: Route{From: "q", Move: MoveReject, Exchange: "x", Key: "k", DeadEnd: kind}, Count: 7}}}
}

func retrying(c Consumer, flows ...Flow) Run {
	c.Name, c.Queue = "c", "q"
	return Run{Consumers: []Consumer{c}, Poison: Poison{MaxAttempts: c.MaxAttempts}, Flows: flows, Queues: map[string]*Queue{"q": {Role: RoleWork}}}
}

// deepening is a consumed queue with one depth a second.
func deepening(depths ...int64) Run {
	run := retrying(Consumer{})
	run.Window = float64(len(depths))
	for i, depth := range depths {
		run.Series = append(run.Series, Sample{T: float64(i + 1), Depth: map[string]int64{"q": depth}})
	}
	return run
}

func parking(q Queue) Run {
	q.Role, q.Growth, q.Fit = RoleDead, new(10.0), &Fit{To: 10}
	return Run{Publish: Publish{MeanSize: 1024}, Queues: map[string]*Queue{"q": &q}}
}

func TestEachFindingIsRaisedAndStaysSilentOnANearMiss(t *testing.T) {
	unused := func(r *Run) { r.Flows[0].Count = 0 }
	nothingLost := func(r *Run) { r.Losses, r.Messages.Lost = nil, 0 }
	depths := func(d ...int64) func(*Run) { return func(r *Run) { *r = deepening(d...) } }
	rising := func() Run { return deepening(50, 100, 150, 200, 250, 300, 350, 400) }
	limited := Queue{Overflow: "reject-publish", MaxLength: new(int64(3)), MaxDepth: new(int64(3))}
	for _, tc := range []struct {
		code, says string
		run        Run
		miss       func(*Run)
	}{
		{"missing-exchange", `(7 of them). Exchange "x" does not exist`, deadEnding(MissingExchange), unused},
		{"unroutable", `exchange "x" matches them, with key "k"`, deadEnding(Unroutable), unused},
		{"unroutable", "returned messages", Run{Flows: []Flow{{Route: Route{From: "q", Move: MoveRepublish, To: []string{"w"}}, Returned: 2}}},
			func(r *Run) { r.Queues = map[string]*Queue{"w": {Expires: new(1.0)}} }},
		{"expiry-cycle", `expiry from "q" (7 of them)`,
			losing(Flow{Route: Route{Move: MovePublish}, Onward: &Route{From: "q", Move: MoveExpired, DeadEnd: ExpiryCycle}}, Queue{}), nothingLost},
		{"messages-lost", "20 by default", losing(Flow{Route: Route{From: "q", Move: MoveDeliveryLimit, DeadEnd: NoDeadLetter}}, Queue{}), nothingLost},
		{"messages-lost", `Queue "q" expired`, losing(flowOf("q", MoveRequeue, 7, "q"), Queue{Gone: true, Expires: new(1.0)}), nothingLost},
		{"queue-expired", "on the way to it: 7.", losing(flowOf("p", MovePublish, 7, "q"), Queue{Gone: true, Expires: new(1.0)}),
			func(r *Run) { r.Queues["q"].Expires = nil }},
		{"overflow-refused", "and so lost: 7.", losing(flowOf("w", MoveReject, 7, "q"), limited), func(r *Run) { r.Queues["q"].MaxDepth = new(int64(1)) }},
		{"overflow-refused", "(max_length 3, reject-publish). Publishes nacked: 4.", losing(Flow{Route: Route{Move: MovePublish, To: []string{"q"}}, Nacked: 4}, limited),
			func(r *Run) { r.Flows[0].Nacked = 0 }},
		{"poison-loop", "200 requeues, and up to 21 attempts", retrying(Consumer{Planned: 1, MaxAttempts: 21}, flowOf("q", MoveRequeue, 200, "q")),
			func(r *Run) { r.Queues["q"].DeliveryLimit = new(int64(20)) }},
		{"poison-loop", "up to 11 attempts", retrying(Consumer{Planned: 1, MaxAttempts: 11}, flowOf("q", MoveRequeue, 200, "q")),
			func(r *Run) { r.Poison.MaxAttempts = 10 }},
		{"unbounded-retry", "x-death-length needs 3 and never read more than 2",
			retrying(Consumer{Counter: "x-death-length", Planned: 4, Overrun: 5, MaxCounter: 2, MaxAttempts: 9}), func(r *Run) { r.Consumers[0].MaxCounter = 3 }},
		{"unbounded-retry", `leads back to "q"`, retrying(Consumer{Planned: 1, MaxAttempts: 3}, flowOf("q", MoveReject, 9, "w"), flowOf("w", MoveExpired, 9, "q")),
			func(r *Run) { r.Flows = append(r.Flows, flowOf("q", MoveRepublish, 1, "dlq")) }},
		{"retry-storm", "100 of 500 calls, and 50%", retrying(Consumer{Attempts: 500, OverCapacity: 100, RetriesOverCapacity: 50}),
			func(r *Run) { r.Consumers[0].RetriesOverCapacity = 49 }},
		{"backlog-growing", "rose by 50/s", rising(), depths(0, 0, 0, 0, 400, 400, 400, 400)},
		{"backlog-growing", "rose by 50/s", rising(), depths(50, 100, 150, 200, 250, 300, 350, 0)},
		{"backlog-growing", "rose by 50/s", rising(), depths(1, 2, 3, 4, 5, 6, 7, 8)},
		{"backlog-growing", "rose by 50/s", rising(), func(r *Run) { r.Queues["q"] = &Queue{Role: RoleWait, TTL: new(30.0)} }},
		{"head-of-line", "5 of 10 messages waited", Run{Delays: map[string]*Delay{"q": {Blocked: 5, Late: &Dist{Count: 10, Max: 2.8}}}},
			func(r *Run) { r.Delays["q"].Blocked = 0 }},
		{"early-expiry", "by up to 1.1ms", Run{Delays: map[string]*Delay{"q": {Early: 5, Late: &Dist{Count: 10, Min: -0.0011}}}},
			func(r *Run) { r.Delays["q"].Late.Min = -0.001 }},
		{"dlq-growing", "36,000 messages and 35 MiB of bodies an hour. It has no limit", parking(Queue{}), func(r *Run) { r.Queues["q"].Growth = new(0.1) }},
		{"dlq-growing", "max_length 1,000 in another 1m30s", parking(Queue{MaxLength: new(int64(1000))}), func(r *Run) { r.Queues["q"].Role = RoleWork }},
		{"dlq-growing", "max_bytes 204,800 in another 10s", parking(Queue{MaxLength: new(int64(1000)), MaxBytes: new(int64(204800))}),
			func(r *Run) { r.Queues["q"].MaxDepth = new(int64(200)) }},
		{"dlq-growing", "at about 600 messages", parking(Queue{TTL: new(60.0)}), func(r *Run) { r.Queues["q"].TTL = new(2.0) }},
		{"harness-saturated", "30ms late", Run{Complete: true, Harness: Harness{Saturated: true, WakeLag: &Dist{P99: 0.03}}}, func(r *Run) { r.Harness.Saturated = false }},
	} {
		t.Run(tc.code, func(t *testing.T) {
			raised := func() []Finding {
				return slices.DeleteFunc(Findings(&tc.run), func(f Finding) bool { return f.Code != tc.code })
			}
			if got := raised(); len(got) != 1 || !strings.Contains(got[0].Message, tc.says) || got[0].Queue != "q" && tc.code != "harness-saturated" {
				t.Errorf("got %v, want one on q that says %q", got, tc.says)
			}
			tc.miss(&tc.run)
			if got := raised(); len(got) != 0 {
				t.Errorf("the near miss gave %v", got)
			}
		})
	}
}

func TestManyQueuesGiveTheWorstFewAndACount(t *testing.T) {
	run := &Run{Delays: map[string]*Delay{}}
	for i := range int64(300) {
		run.Delays[fmt.Sprint("q", i)] = &Delay{Blocked: i + 1, Late: &Dist{Count: 300}}
	}
	if got := Findings(run); len(got) != 5 || got[0].Queue != "q299" || got[4].Message != "And 296 more like these." {
		t.Errorf("got %v", got)
	}
}

func TestARunUnderWayIsNotJudgedOnItsFirstSecond(t *testing.T) {
	run := retrying(Consumer{})
	run.Window, run.Publish, run.Harness = 1, Publish{TargetRate: new(100.0), Rate: 50}, Harness{Saturated: true}
	run.Queues["q"] = &Queue{Role: RoleWork, Depth: new(int64(100)), Growth: new(100.0), Fit: &Fit{To: 1}}
	if got := Findings(&run); len(got) != 0 {
		t.Errorf("after a second: %v", got)
	}
	run.Queues["q"].Fit.To = 5
	if got := Findings(&run); len(got) != 1 || got[0].Code != "backlog-growing" {
		t.Errorf("after five: %v", got)
	}
}
