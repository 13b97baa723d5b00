package fault

import (
	"cmp"
	"math"
	"slices"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/fifo"
	"dlxbench/runner/internal/meter"
)

const (
	// steadySamples before a fault say what normal is.
	steadySamples = 8
	// Goodput is back at goodputBack of normal, and backlog at backlogBack times its normal peak.
	goodputBack = 0.8
	backlogBack = 1.5
	// backlogSlack is the load, as time, that may be in flight at any moment.
	backlogSlack = 50 * time.Millisecond
)

// steadyState is what some samples add up to. Load is messages offered, or seconds where a publisher runs at max.
type steadyState struct {
	known                    bool
	load, processed, backlog float64
}

// recovery follows the samples, and notes when each fault's effects have passed.
type recovery struct {
	recent  fifo.Ring[steadyState] // from undisturbed times only
	waiting []*occurrence
	noticed int
}

// FollowRecovery takes each sample with the work that was left at its end. Depths are up to depthAge old.
func (p *Player) FollowRecovery(s *result.Sample, left float64, known bool, depthAge time.Duration) {
	rec := &p.recovery
	now := steadyState{known, *cmp.Or(s.Offered, &s.Span), float64(s.Processed), left}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.occurrences[rec.noticed:] {
		b.before, rec.waiting = rec.normal(), append(rec.waiting, b)
	}
	rec.noticed = len(p.occurrences)
	if len(rec.waiting) == 0 {
		if rec.recent.Push(now); rec.recent.Size > steadySamples {
			rec.recent.Pop()
		}
		return
	}
	rec.waiting = slices.DeleteFunc(rec.waiting, func(b *occurrence) bool {
		// Depths are read a little before the sample ends, and must be from after the fault.
		since := result.Duration(s.T) - b.end
		if since < depthAge || !now.isBack(b.before, s.Span, await.IsClosed(p.LoadOver)) {
			return false
		}
		b.recovery = new(meter.Seconds(since))
		return true
	})
}

func (rec *recovery) normal() (sum steadyState) {
	for i := range rec.recent.Size {
		s := rec.recent.At(i)
		sum = steadyState{true, sum.load + s.load, sum.processed + s.processed, max(sum.backlog, s.backlog)}
	}
	return sum
}

func (s steadyState) isBack(normal steadyState, span float64, loadOver bool) bool {
	var expected float64
	if normal.load > 0 && !loadOver {
		expected = normal.processed * s.load / normal.load
	}
	slack := max(5, s.processed/span*backlogSlack.Seconds())
	return s.known && s.backlog <= backlogBack*normal.backlog+slack && s.processed >= goodputBack*expected-math.Sqrt(expected)
}
