package runner

import (
	"sync"
	"time"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// replay is what is known of one of the plan's replays.
type replay struct {
	*scenarios.Replay
	from *queue
	step *scenarios.Step

	mu                  sync.Mutex
	moved               int64
	began, ended        time.Duration
	latency, unfinished result.Recorder
}

// replayed is called just before a replay's publish. It returns false for a message that the run did not send.
func (r *reporter) replayed(by *replay, d *delivery) (next marker, written move, ours bool) {
	var m seenMessage
	if !r.identify(&m, d, by.from) {
		return next, written, false
	}
	now := r.now()
	if by.step == nil {
		by.step, by.began = &scenarios.Step{Do: scenarios.Republish, To: by.To, DropHeaders: !by.CopyHeaders}, now
	}
	f := r.exit(&m, by.from, by.step)
	f.count.Add(1)
	r.move(m.id, m.cell, f)
	r.replayedBy.Put(m.id, by)
	r.trace(event{at: now, name: "replay", id: m.id, fields: [3]string{by.from.traced.queue}})
	written = move{m.id, m.cell, stamp{flow: f, expiration: noExpiration, round: m.round + 1}}
	r.written(&written, now)
	return marker{m.id, now, m.stripped || !by.CopyHeaders, written.round}, written, true
}

// replayMoved takes the number of messages that a replay has moved so far, and whether that is all.
func (o *observer) replayMoved(by *replay, moved int64, finished bool) {
	by.mu.Lock()
	defer by.mu.Unlock()
	if by.moved = moved; finished {
		if by.ended = o.now(); by.step == nil {
			by.began = by.ended
		}
	}
}

// replayOf is the replay that last moved a message, or nil.
func (o *observer) replayOf(id messageID) *replay {
	if len(o.replays) == 0 {
		return nil
	}
	return o.replayedBy.Get(id)
}

func (s *replay) time(into *result.Recorder, d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	into.Record(d)
}

func (s *replay) total(dist func(*result.Recorder) *result.Dist) *result.Replay {
	s.mu.Lock()
	defer s.mu.Unlock()
	out := &result.Replay{Moved: s.moved, Latency: latency(dist, []*result.Recorder{&s.latency}, []*result.Recorder{&s.unfinished})}
	if s.ended > 0 {
		out.Took = new(seconds(s.ended - s.began))
	}
	return out
}
