package cost

import (
	"fmt"
	"testing"

	"dlxbench/result"
)

// filling has a queue that gains 1,000 messages a second for 20 s, each with 500 bytes of disk, which is read once a second.
func filling() *result.Run {
	run := &result.Run{Window: 20, Publish: result.Publish{Count: 20000, MeanSize: 256}, Queues: map[string]*result.Queue{
		"q": {Role: result.RoleDead, Type: "classic", Growth: new(1000.0), Fit: &result.Fit{To: 20}, MaxDepth: new(int64(20000))},
	}}
	for i := range int64(80) {
		run.Series = append(run.Series, result.Sample{
			T: float64(i) / 4, Depth: map[string]int64{"q": 250 * i},
			Broker: &result.BrokerSample{Disk: new(i / 4 * 500_000), Memory: new(150e6 + i%7*5e6)},
		})
	}
	return run
}

func TestAFootprintNeedsEvidence(t *testing.T) {
	queue := func(edit func(*result.Queue)) func(*result.Run) { return func(r *result.Run) { edit(r.Queues["q"]) } }
	for name, c := range map[string]struct {
		edit func(*result.Run)
		want string
	}{
		"a steady rise":       {func(*result.Run) {}, "500 bytes, alarm in 2000"},
		"a limit comes first": {queue(func(q *result.Queue) { q.MaxLength = new(int64(1e6)) }), "500 bytes"},
		"a TTL comes first":   {queue(func(q *result.Queue) { q.Role, q.TTL = result.RoleWait, new(600.0) }), "500 bytes"},
		"a TTL comes later":   {queue(func(q *result.Queue) { q.Role, q.TTL, q.Growth, q.Fit = result.RoleWait, new(3600.0), nil, nil }), "500 bytes, alarm in 2000"},
		"messages expire":     {queue(func(q *result.Queue) { q.Role = result.RoleWait }), "500 bytes"},
		"a young quorum log":  {queue(func(q *result.Queue) { q.Type = "quorum" }), ""},
		"too few readings":    {func(r *result.Run) { r.Series = r.Series[:16] }, ""},
		"a restart":           {func(r *result.Run) { r.Faults = []result.Fault{{Do: "broker-restart"}} }, ""},
		"another queue grows": {func(r *result.Run) {
			for _, s := range r.Series {
				s.Depth["other"] = s.Depth["q"] / 2
			}
		}, ""},
	} {
		run, got := filling(), ""
		c.edit(run)
		(&Recording{nodes: []account{{last: reading{diskRoom: new(int64(1e9))}}}}).Footprints(run)
		q := run.Queues["q"]
		if q.Disk != nil {
			if got = fmt.Sprint(q.Disk.PerMessage, " bytes"); q.Disk.AlarmIn != nil {
				got += fmt.Sprint(", alarm in ", *q.Disk.AlarmIn)
			}
		}
		if got != c.want || q.Memory != nil {
			t.Errorf("%s: disk has %q, want %q; memory has %+v", name, got, c.want, q.Memory)
		}
	}
}
