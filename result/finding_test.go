package result

import (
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
		for _, finding := range find(&Run{Window: 10, Publish: tc.publish}) {
			got, _, _ = strings.Cut(finding.Message, ", so")
		}
		if got != tc.want {
			t.Errorf("at %v/s: got %q, want %q", tc.publish.Rate, got, tc.want)
		}
	}
}

func TestMessagesLostSaysWhere(t *testing.T) {
	run := &Run{
		Messages: Messages{Published: 1000, Lost: 15},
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
		{"messages-lost", "orders", `Lost 10 of 1,000 messages, last seen at their reject from "orders". ` +
			`Exchange "dlx" does not exist: declare it and bind a queue to it.`},
		{"messages-lost", "mail", `Lost 4 of 1,000 messages, last seen at their republish from "mail". ` +
			`From there the route ends at their expiry from "wait". ` +
			`No binding of exchange "back" matches key "k": bind a queue or correct the key.`},
		{"messages-lost", "", "Lost 1 of 1,000 messages, with no record of their last move. " + lookAtBroker},
	}
	if got := find(run); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	run.Messages.Lost, run.Losses = 0, nil
	if got := find(run); len(got) != 0 {
		t.Errorf("dead ends that lost nothing gave %q", got)
	}
}
