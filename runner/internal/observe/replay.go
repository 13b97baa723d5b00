package observe

import (
	"sync"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/meter"
	"dlxbench/scenarios"
)

// Replay is what is known of one of the plan's replays.
type Replay struct {
	*scenarios.Replay
	from *Queue
	step *scenarios.Step

	mu                  sync.Mutex
	moved               int64
	began, ended        time.Duration
	latency, unfinished result.Recorder
}

// Replayed is called just before a replay's publish. It returns false for a message that the run did not send.
func (r *Reporter) Replayed(by *Replay, d *Delivery) (next ledger.Marker, written Move, ours bool) {
	var m Message
	if !r.identify(&m, d, by.from) {
		return next, written, false
	}
	now := r.Now()
	if by.step == nil {
		by.step, by.began = &scenarios.Step{Do: scenarios.Republish, To: by.To, DropHeaders: !by.CopyHeaders}, now
	}
	f := r.exit(&m, by.from, by.step)
	f.count.Add(1)
	r.move(m.ID, m.cell, f)
	r.replayedBy.Put(m.ID, by)
	r.trace(event{at: now, name: "replay", id: m.ID, fields: [3]string{by.from.traced.queue}})
	written = Move{ID: m.ID, cell: m.cell, stamp: stamp{flow: f, Expiration: NoExpiration, Round: m.Round}}
	if r.Tokens == nil {
		written.Round++
	}
	r.Written(&written, now)
	return ledger.Marker{ID: m.ID, Scheduled: now, Stripped: m.Stripped || !by.CopyHeaders, Round: written.Round}, written, true
}

// ReplayMoved takes the number of messages that a replay has moved so far, and whether that is all.
func (o *Observer) ReplayMoved(by *Replay, moved int64, finished bool) {
	by.mu.Lock()
	defer by.mu.Unlock()
	if by.moved = moved; finished {
		if by.ended = o.Now(); by.step == nil {
			by.began = by.ended
		}
	}
}

// replayOf is the replay that last moved a message, or nil.
func (o *Observer) replayOf(id ledger.ID) *Replay {
	if len(o.Replays) == 0 {
		return nil
	}
	return o.replayedBy.Get(id)
}

func (s *Replay) time(into *result.Recorder, d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	into.Record(d)
}

func (s *Replay) total(dist func(*result.Recorder) *result.Dist) *result.Replay {
	s.mu.Lock()
	defer s.mu.Unlock()
	out := &result.Replay{Moved: s.moved, Latency: meter.JoinLatency(dist, []*result.Recorder{&s.latency}, []*result.Recorder{&s.unfinished})}
	if s.ended > 0 {
		out.Took = new(meter.Seconds(s.ended - s.began))
	}
	return out
}
