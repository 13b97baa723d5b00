package judge

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"dlxbench/result"
)

func TestRateNotReachedNeedsMoreThanOnePercent(t *testing.T) {
	for _, tc := range []struct {
		publish result.Publish
		want    string
	}{
		{result.Publish{TargetRate: new(1000.0), Rate: 990}, ""},
		{result.Publish{TargetRate: new(1000.0), Rate: 1020}, ""},
		{result.Publish{Rate: 5}, ""},
		{result.Publish{TargetRate: new(100.0), ScheduledRate: new(95.0), Rate: 95}, ""},
		{result.Publish{TargetRate: new(1000.0), Rate: 989}, "Published 989/s of the 1,000/s asked for (1.1% short)"},
	} {
		got := ""
		for _, finding := range Findings(&result.Run{Complete: true, Window: 10, Publish: tc.publish}) {
			got, _, _ = strings.Cut(finding.Message, ", so")
		}
		if got != tc.want {
			t.Errorf("at %v/s: got %q, want %q", tc.publish.Rate, got, tc.want)
		}
	}
}

func TestMessagesLostSaysWhere(t *testing.T) {
	run := &result.Run{
		Messages: result.Ledger{Published: 1000, Lost: 15},
		Losses:   []result.Loss{{Flow: 0, Count: 4}, {Flow: 1, Count: 10}},
		Flows: []result.Flow{
			{
				Route:  result.Route{From: "mail", Move: result.MoveRepublish, To: []string{"wait"}},
				Onward: &result.Route{From: "wait", Move: result.MoveExpired, Exchange: "back", Key: "k", DeadEnd: result.Unroutable},
			},
			{Route: result.Route{From: "orders", Move: result.MoveReject, Exchange: "dlx", DeadEnd: result.MissingExchange}},
		},
	}
	want := []result.Finding{
		{Code: "messages-lost", Verdict: result.Fail, Queue: "orders", Message: `Lost 10 of 1,000 messages, last seen at their reject from "orders". The route ends there; see missing-exchange.`},
		{Code: "messages-lost", Verdict: result.Fail, Queue: "mail", Message: `Lost 4 of 1,000 messages, last seen at their republish from "mail". ` +
			`From there the route ends at their expiry from "wait"; see unroutable.`},
		{Code: "messages-lost", Verdict: result.Fail, Message: "Lost 1 of 1,000 messages, with no record of their last move. " + lookAtBroker},
		{Code: "unroutable", Verdict: result.Fail, Queue: "wait", Message: `4 messages reached no queue at their expiry from "wait". ` +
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
	flow := func(move result.Move, count int64, end result.DeadEnd, to ...string) result.Flow {
		return result.Flow{Route: result.Route{From: "q", Move: move, DeadEnd: end, To: to}, Count: count}
	}
	queue := func(q result.Queue) map[string]*result.Queue { return map[string]*result.Queue{"q": &q} }
	delay := func(d result.Delay) result.Run {
		return result.Run{Queues: queue(result.Queue{}), Delays: map[string]*result.Delay{"q": &d}}
	}
	consumer := func(c result.Consumer, flows ...result.Flow) result.Run {
		c.Queue = "q"
		return result.Run{Consumers: []result.Consumer{c}, Flows: flows, Queues: queue(result.Queue{})}
	}
	depths := func(role string, depth ...int64) result.Run {
		run := result.Run{Window: float64(len(depth)), Queues: queue(result.Queue{Role: role}), Consumers: []result.Consumer{{Queue: "q"}}}
		for i, d := range depth {
			run.Series = append(run.Series, result.Sample{T: float64(i + 1), Span: 1, Published: 1000, Depth: map[string]int64{"q": d}})
		}
		return run
	}
	cycle := result.Flow{Onward: &result.Route{From: "q", DeadEnd: result.ExpiryCycle}, Count: 9}
	nacked := result.Flow{Route: result.Route{Move: result.MovePublish, To: []string{"q"}}, Nacked: 3}
	full := result.Queue{Overflow: "reject-publish", MaxLength: new(int64(5))}
	fit := &result.Fit{From: 0, To: 10}
	for code, runs := range map[string][2]result.Run{
		"policy-interference": {
			{Queues: queue(result.Queue{}), Flows: []result.Flow{{Route: result.Route{From: "q", Move: result.MoveExpired}, Count: 1, Unasked: true}}},
			{Queues: queue(result.Queue{}), Consumers: []result.Consumer{{Queue: "q", MaxAttempts: 21}}, Flows: []result.Flow{{Route: result.Route{From: "q", Move: result.MoveDeliveryLimit}, Count: 1, Unasked: true}}},
		},
		"harness-saturated": {{Harness: result.Harness{Saturated: true}}, {}},
		"missing-exchange":  {{Flows: []result.Flow{flow(result.MoveReject, 1, result.MissingExchange)}}, {Flows: []result.Flow{flow(result.MoveReject, 0, result.MissingExchange)}}},
		"unroutable":        {{Flows: []result.Flow{flow(result.MoveRepublish, 1, result.Unroutable)}}, {Flows: []result.Flow{flow(result.MoveReject, 1, result.NoDeadLetter)}}},
		"expiry-cycle":      {{Flows: []result.Flow{cycle}, Losses: []result.Loss{{Flow: 0, Count: 9}}}, {Flows: []result.Flow{cycle}}},
		"queue-expired":     {{Queues: queue(result.Queue{Gone: true, Expires: new(1.0)})}, {Queues: queue(result.Queue{Expires: new(1.0)})}},
		"overflow-refused":  {{Queues: queue(full), Flows: []result.Flow{nacked}}, {Queues: queue(result.Queue{}), Flows: []result.Flow{nacked}, Faults: []result.Fault{{}}}},
		"poison-loop": {
			consumer(result.Consumer{Planned: 1, MaxAttempts: 21, MaxPoisonAttempts: 21}, flow(result.MoveRequeue, 20, "", "q")),
			consumer(result.Consumer{Planned: 1, MaxAttempts: 21}, flow(result.MoveRequeue, 20, "", "q")),
		},
		"unbounded-retry": {
			consumer(result.Consumer{Planned: 4, Overrun: 2, MaxAttempts: 9, MaxCounter: 1}),
			consumer(result.Consumer{Planned: 4, Overrun: 2, MaxAttempts: 5, MaxCounter: 3}), // a crash added an attempt
		},
		"retry-storm": {
			consumer(result.Consumer{Attempts: 1000, Retries: 600, OverCapacity: 500, RetriesOverCapacity: 300}),
			consumer(result.Consumer{Attempts: 1000, Retries: 100, OverCapacity: 100, RetriesOverCapacity: 5}),
		},
		"backlog-growing": {depths(result.RoleWork, 50, 100, 150, 200, 250, 300, 350, 400), depths(result.RoleWork, 0, 900, 0, 5, 0, 0, 2, 800)},
		"head-of-line":    {delay(result.Delay{Blocked: 50, Late: &result.Dist{Count: 100}}), delay(result.Delay{Blocked: 1, Late: &result.Dist{Count: 1000}})},
		"early-expiry":    {delay(result.Delay{Early: 1, Late: &result.Dist{Min: -0.002}}), delay(result.Delay{Early: 133, Late: &result.Dist{Min: -0.0004}})},
		"dlq-growing": {
			{Queues: queue(result.Queue{Role: result.RoleDead, Growth: new(2.0), Fit: fit})},
			{Queues: queue(result.Queue{Role: result.RoleDead, Growth: new(0.01), Fit: fit})},
		},
	} {
		if got := Findings(&runs[0]); !slices.ContainsFunc(got, func(f result.Finding) bool { return f.Code == code }) {
			t.Errorf("%s was not raised: %v", code, got)
		}
		if got := Findings(&runs[1]); len(got) > 0 {
			t.Errorf("a near miss of %s raised %v", code, got)
		}
	}
}

func TestALossIsBlamedOnTheRouteAheadOnlyIfNothingElseExplainsIt(t *testing.T) {
	full := result.Queue{Overflow: "reject-publish", MaxLength: new(int64(5)), MaxDepth: new(int64(5))}
	for name, tc := range map[string]struct {
		move  result.Move
		queue result.Queue
		run   result.Run
		want  string
	}{
		"nothing else":         {result.MoveReject, result.Queue{}, result.Run{}, "messages-lost unroutable"},
		"the queue expired":    {result.MoveReject, result.Queue{Gone: true, Expires: new(1.0)}, result.Run{}, "messages-lost queue-expired"},
		"full for dead letter": {result.MoveReject, full, result.Run{}, "messages-lost overflow-refused"},
		"full for a publish":   {result.MovePublish, full, result.Run{}, "messages-lost unroutable"},
		"fault and consumer":   {result.MovePublish, result.Queue{}, result.Run{Faults: []result.Fault{{}}, Consumers: []result.Consumer{{Queue: "q"}}}, "messages-lost"},
		"fault, no way out":    {result.MoveReject, result.Queue{}, result.Run{Faults: []result.Fault{{}}}, "messages-lost unroutable"},
	} {
		run := tc.run
		run.Messages, run.Losses, run.Queues = result.Ledger{Published: 9, Lost: 9}, []result.Loss{{Flow: 0, Count: 9}}, map[string]*result.Queue{"q": &tc.queue}
		run.Flows = []result.Flow{{Route: result.Route{Move: tc.move, To: []string{"q"}}, Onward: &result.Route{From: "q", Move: result.MoveExpired, DeadEnd: result.Unroutable}}}
		var codes []string
		for _, finding := range Findings(&run) {
			codes = append(codes, finding.Code)
		}
		if got := strings.Join(codes, " "); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}
