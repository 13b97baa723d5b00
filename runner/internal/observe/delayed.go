package observe

import (
	"cmp"
	"slices"
	"time"

	"dlxbench/internal/rabbit"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/meter"
	"dlxbench/scenarios"
)

// delayedReturn is a message that waits inside its quorum queue, where neither a poll nor a consumer sees it.
type delayedReturn struct{ at, delay, scheduled time.Duration }

// delayOf is how long the queue keeps a message that a step puts back; 0 if it does not.
func (o *Observer) delayOf(m *Message, q *Queue, step *scenarios.Step) time.Duration {
	count := m.deliveryCount
	if step.WithReject {
		count++
	}
	if limit, limited := rabbit.Current.DeliveryLimit(true, q.DeliveryLimit); limited && count > limit {
		return 0 // it is dead-lettered at once
	}
	return q.DelayedRetry.Delay(step.WithReject, count)
}

func (r *Reporter) beginDelay(m *Move, now time.Duration) {
	q := m.flow.targets[0]
	q.Delayed.Add(1)
	raise(&q.LastDue, int64(now+m.delay))
	r.delayed.Put(m.ID, delayedReturn{now, m.delay, m.scheduled})
	r.trace(event{at: now, name: "wait", id: m.ID, fields: [3]string{q.traced.queue}, key: `,"nominal":`, time: m.delay})
}

func (r *Reporter) endDelay(m *Message, q *Queue, now time.Duration) {
	since := r.delayed.Take(m.ID)
	if since.delay == 0 {
		return
	}
	if q.Delayed.Add(-1); !r.Window.workOver.Load() {
		r.Notes.AddWait(meter.Wait{Queue: q.Name, Start: since.at, Nominal: since.delay, Arrival: now, Backlog: -1})
	}
}

// placePurged enters the messages that the census could only count: no operation shows which were still delayed,
// but they are the missing ones that were last sent there. If more are missing than were counted, the rest are lost.
func (o *Observer) placePurged() {
	if !slices.ContainsFunc(o.Queues(), func(q *Queue) bool { return q.Purged.Load() > 0 }) {
		return
	}
	report := o.NewReporter(nil)
	for _, onlyKnown := range []bool{true, false} {
		for id, e := range o.Ledger.All() {
			since := o.delayed.Get(id)
			if _, evident := e.EvidentFate(); evident || onlyKnown && since.delay == 0 {
				continue
			}
			last := o.flows.all()[e.Flow()]
			if i := slices.IndexFunc(last.Reached, func(name string) bool { return o.Queue(name).Purged.Load() > 0 && o.Queue(name).mayHold(id) }); i >= 0 {
				q, source := o.Queue(last.Reached[i]), o.Sources[id.Group()]
				q.Purged.Add(-1)
				scheduled := cmp.Or(since.scheduled, min(source.Schedule.Due(float64(id.Number())), o.Window.ScheduleEnd))
				report.Found(&Message{Marker: ledger.Marker{ID: id, Scheduled: scheduled}, cell: o.Ledger.Cell(id), lastFlow: last}, q, false)
			}
		}
	}
}
