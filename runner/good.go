package runner

import (
	"cmp"
	"math"
	"slices"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/result"
)

// kind is what should become of a message.
type kind int

const (
	unserved   kind = iota // no consumer is there for it
	goodKind               // it should be processed
	poisonKind             // it should be put aside
	kinds
)

// firstServedIn is the queue whose consumers are the first to meet a message; nil if none do.
func (o *observer) firstServedIn(id messageID) *queue {
	if targets := o.sources[id.group()].flow.targets; len(targets) > 0 {
		return targets[id.copyIndex()].servedIn
	}
	return nil
}

// servedIn is the queue whose consumers last failed on a message, or else are the first to meet it.
func (o *observer) servedIn(id messageID, e entry) *queue {
	if e.has(failed) {
		last := o.flows.all()[e.flow()]
		if q := o.queues[last.From]; last.Move != result.MovePublish && q.servedIn != nil {
			return q.servedIn
		}
	}
	return o.firstServedIn(id)
}

// kindOf asks, for a message that no handler met, the first that would have.
func (o *observer) kindOf(id messageID, e entry) kind {
	switch {
	case e.has(poisoned):
		return poisonKind
	case e.has(processed | failed):
		return goodKind
	}
	switch q := o.firstServedIn(id); {
	case q == nil:
		return unserved
	case o.drawsOf(id).Poison(q.poisonShare):
		return poisonKind
	default:
		return goodKind
	}
}

func (o *observer) drawsOf(id messageID) retry.Draws {
	return o.sources[id.group()].seed.Draws(id.number())
}

// timeUnfinished enters a good message that was not processed into the latencies at its age, count times.
func (o *observer) timeUnfinished(id messageID, e entry, scheduled time.Duration, count int64) {
	q, age := o.servedIn(id, e), max(o.window.ended-scheduled, 0)
	if q == nil || o.kindOf(id, e) != goodKind {
		return
	}
	if s := o.replayOf(id); s != nil {
		s.time(&s.unfinished, age)
		return
	}
	if scheduled < o.plan.Warmup {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if e.has(parked|dropped|failed) || o.drawsOf(id).Fails(&q.place.Consumer.Fail, 1) {
		q.unfinished.RecordMany(age, count)
	} else {
		q.starved.RecordMany(age, count)
	}
}

// timesOf lists the recorders of some groups, with those of a queue that they share only once.
func timesOf(groups []*group) (healthy, retried, starved, unfinished []*result.Recorder) {
	seen := map[*queue]bool{}
	for _, g := range groups {
		healthy, retried = append(healthy, &g.healthy), append(retried, &g.retried)
		if !seen[g.queue] {
			seen[g.queue], starved, unfinished = true, append(starved, &g.queue.starved), append(unfinished, &g.queue.unfinished)
		}
	}
	return healthy, retried, starved, unfinished
}

func groupLatencies(dist func(*result.Recorder) *result.Dist, groups ...*group) (*result.Latency, *result.Dist) {
	healthy, retried, starved, _ := timesOf(groups)
	return latency(dist, healthy, starved), dist(result.Union(retried...))
}

func goodLatency(groups ...*group) *result.Latency {
	healthy, retried, starved, unfinished := timesOf(groups)
	return latency((*result.Recorder).Dist, append(healthy, retried...), append(starved, unfinished...))
}

// loadOn tells whether all that feeds a consumed queue keeps its rate, within a tenth, over the last two thirds of publishing.
func (o *observer) loadOn(q *queue) result.Load {
	feeding := slices.DeleteFunc(slices.Clone(o.sources), func(s *source) bool {
		return !slices.ContainsFunc(s.flow.targets, func(to *queue) bool { return to.servedIn == q })
	})
	if len(feeding) == 0 { // it gets only what fails elsewhere
		feeding = o.sources
	}
	const parts = 12
	part, load := cmp.Or(o.plan.Duration, o.window.scheduleEnd)/parts, result.EvenLoad
	for _, s := range feeding {
		if s.Max && s.Messages == 0 || s.Max && time.Duration(s.lastSent.Load()) >= parts/3*part {
			return ""
		}
		due := func(i time.Duration) float64 { return s.offered((i+1)*part) - s.offered(i*part) }
		for i := time.Duration(parts / 3); i < parts; i++ {
			if math.Abs(due(i)-due(parts-1)) > 0.1*due(i) {
				return ""
			}
		}
		if burst := s.Messages > 0 && o.plan.Duration == 0 && due(parts-1) > 0; burst {
			return ""
		}
		if s.Poisson {
			load = result.PoissonLoad
		}
	}
	for _, s := range o.replays {
		if s.from.servedIn == q && s.moved > 0 && (s.ended == 0 || s.ended > parts/3*part) {
			return ""
		}
	}
	return load
}
