package result

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestRateNotReachedNeedsMoreThanOnePercent(t *testing.T) {
	for _, tc := range []struct {
		publish Publish
		want    string
	}{
		{Publish{TargetRate: new(1000.0), Rate: 990}, ""},
		{Publish{TargetRate: new(1000.0), Rate: 1020}, ""},
		{Publish{Rate: 5}, ""},
		{Publish{TargetRate: new(100.0), ScheduledRate: new(95.0), Rate: 95}, ""},
		{Publish{TargetRate: new(1000.0), Rate: 989}, "Published 989/s of the 1,000/s asked for (1.1% short)"},
	} {
		got := ""
		for _, finding := range Findings(&Run{Complete: true, Window: 10, Publish: tc.publish}) {
			got, _, _ = strings.Cut(finding.Message, ", so")
		}
		if got != tc.want {
			t.Errorf("at %v/s: got %q, want %q", tc.publish.Rate, got, tc.want)
		}
	}
}

func TestMessagesLostSaysWhere(t *testing.T) {
	run := &Run{
		Messages: Ledger{Published: 1000, Lost: 15},
		Losses:   []Loss{{Flow: 0, Count: 4}, {Flow: 1, Count: 10}},
		Flows: []Flow{
			{
				Route:  Route{From: "mail", Move: MoveRepublish, To: []string{"wait"}},
				Onward: &Route{From: "wait", Move: MoveExpired, Exchange: "back", Key: "k", DeadEnd: Unroutable},
			},
			{Route: Route{From: "orders", Move: MoveReject, Exchange: "dlx", DeadEnd: MissingExchange}},
		},
	}
	want := []Finding{
		{Code: "messages-lost", Verdict: Fail, Queue: "orders", Message: `Lost 10 of 1,000 messages, last seen at their reject from "orders". The route ends there; see missing-exchange.`},
		{Code: "messages-lost", Verdict: Fail, Queue: "mail", Message: `Lost 4 of 1,000 messages, last seen at their republish from "mail". ` +
			`From there the route ends at their expiry from "wait"; see unroutable.`},
		{Code: "messages-lost", Verdict: Fail, Message: "Lost 1 of 1,000 messages, with no record of their last move. " + lookAtBroker},
		{Code: "unroutable", Verdict: Fail, Queue: "wait", Message: `4 messages reached no queue at their expiry from "wait". ` +
			`No binding of exchange "back" matches key "k": bind a queue or correct the key.`},
	}
	if got := Findings(run); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	run.Messages.Lost, run.Losses = 0, nil
	if got := Findings(run); len(got) != 0 {
		t.Errorf("dead ends that lost nothing gave %q", got)
	}
}

func TestEachFindingIsRaisedByItsEvidenceAndNotByANearMiss(t *testing.T) {
	flow := func(move Move, count int64, end DeadEnd, to ...string) Flow {
		return Flow{Route: Route{From: "q", Move: move, DeadEnd: end, To: to}, Count: count}
	}
	queue := func(q Queue) map[string]*Queue { return map[string]*Queue{"q": &q} }
	delay := func(d Delay) Run { return Run{Queues: queue(Queue{}), Delays: map[string]*Delay{"q": &d}} }
	consumer := func(c Consumer, flows ...Flow) Run {
		c.Queue = "q"
		return Run{Consumers: []Consumer{c}, Flows: flows, Queues: queue(Queue{})}
	}
	depths := func(role string, depth ...int64) Run {
		run := Run{Window: float64(len(depth)), Queues: queue(Queue{Role: role}), Consumers: []Consumer{{Queue: "q"}}}
		for i, d := range depth {
			run.Series = append(run.Series, Sample{T: float64(i + 1), Span: 1, Published: 1000, Depth: map[string]int64{"q": d}})
		}
		return run
	}
	cycle := Flow{Onward: &Route{From: "q", DeadEnd: ExpiryCycle}, Count: 9}
	nacked := Flow{Route: Route{Move: MovePublish, To: []string{"q"}}, Nacked: 3}
	full := Queue{Overflow: "reject-publish", MaxLength: new(int64(5))}
	fit := &Fit{From: 0, To: 10}
	for code, runs := range map[string][2]Run{
		"policy-interference": {
			{Queues: queue(Queue{}), Flows: []Flow{{Route: Route{From: "q", Move: MoveExpired}, Count: 1, Unasked: true}}},
			{Queues: queue(Queue{}), Consumers: []Consumer{{Queue: "q", MaxAttempts: 21}}, Flows: []Flow{{Route: Route{From: "q", Move: MoveDeliveryLimit}, Count: 1, Unasked: true}}},
		},
		"harness-saturated": {{Harness: Harness{Saturated: true}}, {}},
		"missing-exchange":  {{Flows: []Flow{flow(MoveReject, 1, MissingExchange)}}, {Flows: []Flow{flow(MoveReject, 0, MissingExchange)}}},
		"unroutable":        {{Flows: []Flow{flow(MoveRepublish, 1, Unroutable)}}, {Flows: []Flow{flow(MoveReject, 1, NoDeadLetter)}}},
		"expiry-cycle":      {{Flows: []Flow{cycle}, Losses: []Loss{{0, 9}}}, {Flows: []Flow{cycle}}},
		"queue-expired":     {{Queues: queue(Queue{Gone: true, Expires: new(1.0)})}, {Queues: queue(Queue{Expires: new(1.0)})}},
		"overflow-refused":  {{Queues: queue(full), Flows: []Flow{nacked}}, {Queues: queue(Queue{}), Flows: []Flow{nacked}, Faults: []Fault{{}}}},
		"poison-loop": {
			consumer(Consumer{Planned: 1, MaxAttempts: 21, MaxPoisonAttempts: 21}, flow(MoveRequeue, 20, "", "q")),
			consumer(Consumer{Planned: 1, MaxAttempts: 21}, flow(MoveRequeue, 20, "", "q")),
		},
		"unbounded-retry": {
			consumer(Consumer{Planned: 4, Overrun: 2, MaxAttempts: 9, MaxCounter: 1}),
			consumer(Consumer{Planned: 4, Overrun: 2, MaxAttempts: 5, MaxCounter: 3}), // a crash added an attempt
		},
		"retry-storm": {
			consumer(Consumer{Attempts: 1000, Retries: 600, OverCapacity: 500, RetriesOverCapacity: 300}),
			consumer(Consumer{Attempts: 1000, Retries: 100, OverCapacity: 100, RetriesOverCapacity: 5}),
		},
		"backlog-growing": {depths(RoleWork, 50, 100, 150, 200, 250, 300, 350, 400), depths(RoleWork, 0, 900, 0, 5, 0, 0, 2, 800)},
		"head-of-line":    {delay(Delay{Blocked: 50, Late: &Dist{Count: 100}}), delay(Delay{Blocked: 1, Late: &Dist{Count: 1000}})},
		"early-expiry":    {delay(Delay{Early: 1, Late: &Dist{Min: -0.002}}), delay(Delay{Early: 133, Late: &Dist{Min: -0.0004}})},
		"dlq-growing": {
			{Queues: queue(Queue{Role: RoleDead, Growth: new(2.0), Fit: fit})},
			{Queues: queue(Queue{Role: RoleDead, Growth: new(0.01), Fit: fit})},
		},
	} {
		if got := Findings(&runs[0]); !slices.ContainsFunc(got, func(f Finding) bool { return f.Code == code }) {
			t.Errorf("%s was not raised: %v", code, got)
		}
		if got := Findings(&runs[1]); len(got) > 0 {
			t.Errorf("a near miss of %s raised %v", code, got)
		}
	}
}

func TestALossIsBlamedOnTheRouteAheadOnlyIfNothingElseExplainsIt(t *testing.T) {
	full := Queue{Overflow: "reject-publish", MaxLength: new(int64(5)), MaxDepth: new(int64(5))}
	for name, tc := range map[string]struct {
		move  Move
		queue Queue
		run   Run
		want  string
	}{
		"nothing else":         {MoveReject, Queue{}, Run{}, "messages-lost unroutable"},
		"the queue expired":    {MoveReject, Queue{Gone: true, Expires: new(1.0)}, Run{}, "messages-lost queue-expired"},
		"full for dead letter": {MoveReject, full, Run{}, "messages-lost overflow-refused"},
		"full for a publish":   {MovePublish, full, Run{}, "messages-lost unroutable"},
		"fault and consumer":   {MovePublish, Queue{}, Run{Faults: []Fault{{}}, Consumers: []Consumer{{Queue: "q"}}}, "messages-lost"},
		"fault, no way out":    {MoveReject, Queue{}, Run{Faults: []Fault{{}}}, "messages-lost unroutable"},
	} {
		run := tc.run
		run.Messages, run.Losses, run.Queues = Ledger{Published: 9, Lost: 9}, []Loss{{Flow: 0, Count: 9}}, map[string]*Queue{"q": &tc.queue}
		run.Flows = []Flow{{Route: Route{Move: tc.move, To: []string{"q"}}, Onward: &Route{From: "q", Move: MoveExpired, DeadEnd: Unroutable}}}
		var codes []string
		for _, finding := range Findings(&run) {
			codes = append(codes, finding.Code)
		}
		if got := strings.Join(codes, " "); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestSpanNeverOverflows(t *testing.T) {
	for seconds, want := range map[float64]string{0.0012345: "1.23ms", 90: "1m30s", 1e12: "over a century"} {
		if got := Span(seconds); got != want {
			t.Errorf("Span(%g) = %s, want %s", seconds, got, want)
		}
	}
}
