package page

import (
	"slices"
	"testing"

	"dlxbench/result"
)

func TestWhatGoesIntoAQueueComesOut(t *testing.T) {
	publish := result.Route{From: "q", Move: result.MovePublish, To: []string{"q"}} // a publisher may share a queue's name
	acked := result.Flow{Route: result.Route{From: "q", Move: result.MoveAck}, Count: 60}
	overflowed := result.Flow{Route: result.Route{From: "q", Move: result.MoveMaxLen, To: []string{"dlq"}}, Count: 40}
	kept := result.Flow{Route: result.Route{From: "q", Move: result.MoveReject, DeadEnd: result.Unroutable, Kept: true}, Count: 40}
	for name, c := range map[string]struct {
		flows []result.Flow
		depth int64
		want  balance
	}{
		"held":               {[]result.Flow{{Route: publish, Count: 100}, acked}, 40, balance{in: 100, out: 60}},
		"refused":            {[]result.Flow{{Route: publish, Count: 100, Nacked: 40}, acked}, 0, balance{in: 100, out: 60, refused: 40}},
		"refused into a DLQ": {[]result.Flow{{Route: publish, Count: 100, Nacked: 40}, acked, overflowed}, 0, balance{in: 100, out: 100}},
		"returned":           {[]result.Flow{{Route: publish, Count: 100, Returned: 40}, acked}, 0, balance{in: 60, out: 60}},
		"refused and lost":   {[]result.Flow{{Route: publish, Count: 100, Nacked: 30}, acked}, 0, balance{in: 100, out: 60, refused: 30, unseenOut: 10}},
		"delivered twice":    {[]result.Flow{{Route: publish, Count: 55}, acked}, 0, balance{in: 55, out: 60, unseenIn: 5}},
		"kept at a dead end": {[]result.Flow{{Route: publish, Count: 100}, acked, kept}, 40, balance{in: 100, out: 60}},
	} {
		run := &result.Run{Flows: c.flows, Queues: map[string]*result.Queue{"q": {Depth: &c.depth}}}
		if got := balanceOf(run, "q"); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestABoxHasItsWholeNameAndItsRefusals(t *testing.T) {
	const name = "orders.retry.after-an-outage.30s"
	boxes, _ := boxesOf(&result.Run{
		Flows:  []result.Flow{{Route: result.Route{From: "p", Move: result.MovePublish, To: []string{name}}, Count: 1000, Nacked: 697}},
		Queues: map[string]*result.Queue{name: {Role: "wait", Depth: new(int64(303))}},
	})
	var got []string
	for _, line := range boxes[1].Lines {
		got = append(got, line.Text)
	}
	got = append(got, boxes[1].exits[0].label)
	if want := []string{"orders.retry.after-", "an-outage.30s", "wait queue", "1,000 in", "holds 303", "refused 697"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
