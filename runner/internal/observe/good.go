package observe

import (
	"cmp"
	"math"
	"slices"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/meter"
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
func (o *Observer) firstServedIn(id ledger.ID) *Queue {
	if targets := o.Sources[id.Group()].Flow.targets; len(targets) > 0 {
		return targets[id.Copy()].servedIn()
	}
	return nil
}

// servedIn is the queue whose consumers last failed on a message, or else are the first to meet it.
func (o *Observer) servedIn(id ledger.ID, e ledger.Entry) *Queue {
	if e.Has(ledger.Failed) {
		last := o.flows.all()[e.Flow()]
		if q := o.Queue(last.From); last.Move != result.MovePublish && q.servedIn() != nil {
			return q.servedIn()
		}
	}
	return o.firstServedIn(id)
}

// kindOf asks, for a message that no handler met, the first that would have.
func (o *Observer) kindOf(id ledger.ID, e ledger.Entry) kind {
	switch {
	case e.Has(ledger.Poisoned):
		return poisonKind
	case e.Has(ledger.Processed | ledger.Failed):
		return goodKind
	}
	switch q := o.firstServedIn(id); {
	case q == nil:
		return unserved
	case o.drawsOf(id).Poison(q.standing.Load().poisonShare):
		return poisonKind
	default:
		return goodKind
	}
}

func (o *Observer) drawsOf(id ledger.ID) retry.Draws {
	return o.Sources[id.Group()].Draws(id.Number())
}

// timeUnfinished enters a good message that was not processed into the latencies at its age, count times.
func (o *Observer) timeUnfinished(id ledger.ID, e ledger.Entry, scheduled time.Duration, count int64) {
	q, age := o.servedIn(id, e), max(o.Window.ended-scheduled, 0)
	if q == nil || o.kindOf(id, e) != goodKind {
		return
	}
	if s := o.replayOf(id); s != nil {
		s.time(&s.unfinished, age)
		return
	}
	if scheduled < o.Plan.Warmup {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if e.Has(ledger.Parked|ledger.Dropped|ledger.Failed) || o.drawsOf(id).Fails(&q.Place().Consumer.Fail, 1) {
		q.unfinished.RecordMany(age, count)
	} else {
		q.starved.RecordMany(age, count)
	}
}

// timesOf lists the recorders of some groups, with those of a queue that they share only once.
func timesOf(groups []*Group) (healthy, retried, starved, unfinished []*result.Recorder) {
	seen := map[*Queue]bool{}
	for _, g := range groups {
		healthy, retried = append(healthy, &g.Healthy), append(retried, &g.Retried)
		if !seen[g.Consumes] {
			seen[g.Consumes], starved, unfinished = true, append(starved, &g.Consumes.starved), append(unfinished, &g.Consumes.unfinished)
		}
	}
	return healthy, retried, starved, unfinished
}

func groupLatencies(dist func(*result.Recorder) *result.Dist, groups ...*Group) (*result.Latency, *result.Dist) {
	healthy, retried, starved, _ := timesOf(groups)
	return meter.JoinLatency(dist, healthy, starved), dist(result.Union(retried...))
}

func goodLatency(groups ...*Group) *result.Latency {
	healthy, retried, starved, unfinished := timesOf(groups)
	return meter.JoinLatency((*result.Recorder).Dist, append(healthy, retried...), append(starved, unfinished...))
}

// loadOn tells whether all that feeds a consumed queue keeps its rate, within a tenth, over the last two thirds of publishing.
func (o *Observer) loadOn(q *Queue) result.Load {
	feeding := slices.DeleteFunc(slices.Clone(o.Sources), func(s *Source) bool {
		return !slices.ContainsFunc(s.Flow.targets, func(to *Queue) bool { return to.servedIn() == q })
	})
	if len(feeding) == 0 { // it gets only what fails elsewhere
		feeding = o.Sources
	}
	const parts = 12
	part, load := cmp.Or(o.Plan.Duration, o.Window.ScheduleEnd)/parts, result.EvenLoad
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
		if burst := s.Messages > 0 && o.Plan.Duration == 0 && due(parts-1) > 0; burst {
			return ""
		}
		if s.Poisson {
			load = result.PoissonLoad
		}
	}
	for _, s := range o.Replays {
		if s.from.servedIn() == q && s.moved > 0 && (s.ended == 0 || s.ended > parts/3*part) {
			return ""
		}
	}
	return load
}
