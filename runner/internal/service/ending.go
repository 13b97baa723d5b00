package service

import (
	"slices"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/scenarios"
)

// poisonGrace is how long the drain waits for the republish of poison that has been acked.
const poisonGrace = 2 * time.Second

// still tells whether the service has nothing at hand. For a good message with no proof, the whole drain is waited.
func (t *tracker) still(now time.Duration) bool {
	for queue := range t.subscribed {
		if q := t.report.Queue(queue); q != nil && q.Consumed() && (q.Held.Load() > 0 || q.ReadyOrUnknown()) {
			return false
		}
	}
	for v := range t.unproven {
		if !v.Poisoned() || now-max(v.ackedAt, t.failedAt[v.ID]) < poisonGrace {
			return false
		}
	}
	return t.republishing == 0 && t.points.withholding == nil
}

// Poison that has had so many attempts, or ended so many connections, is not waited for any more.
const (
	endlessAttempts = 50
	endlessKills    = 5
)

// looping tells whether poison has lately gone round once more, after so many rounds that it seems to have no end.
func (t *tracker) looping(now time.Duration) bool {
	return t.loopedAt > 0 && now-t.loopedAt < t.loopRound+poisonGrace
}

// freeze ends the service's part in the run. What it has acked and may yet finish is unknown, not lost.
func (t *tracker) freeze(now time.Duration) {
	if q := t.report.Queue(t.Queue); (q.Exclusive || q.AutoDelete) && t.subscriptions > 0 && !t.still(now) {
		q.GoesWithBacklog()
	}
	t.age(now + 1)
	t.frozen = true
	heard := t.proofs > 0 || t.Done.By == scenarios.ByDependency && t.totals.Calls > 0
	for v := range t.unproven {
		t.totals.NoProof = t.totals.NoProof || !heard && !v.doomed()
	}
	for _, c := range t.casualties {
		t.totals.NoProof = t.totals.NoProof || !heard && !c.doomed()
	}
	for v := range t.unproven {
		atWork := now-max(v.ackedAt, t.failedAt[v.ID]) < ackDoubt || !v.doomed() && (v.tried && !v.succeeded || t.lastFirstAttempt > 0 && now-t.lastFirstAttempt < ackDoubt)
		if atWork && !t.totals.NoProof {
			t.totals.AckedAtEnd++
		}
		if atWork || t.totals.NoProof && !v.doomed() {
			v.InDoubt()
		}
	}
	for _, c := range t.casualties {
		if t.totals.NoProof && !c.doomed() {
			c.InDoubt()
		}
	}
}

// total is what has been seen so far. Once final, it also has what the census showed.
func (t *tracker) total(final bool) result.Service {
	out := t.totals
	if out.RetryGaps = slices.Clone(out.RetryGaps); !final {
		return out
	}
	out.PoisonAtLast, out.PoisonOpen, out.PoisonDiscarded = t.report.PoisonOf(t.report.Group())
	for _, to := range t.outlets {
		if to.failures {
			out.UnclearResults += to.results
		} else {
			out.Results += to.results
		}
	}
	out.TransientQueues = t.report.TransientQueues(t.report.Group())
	for v := range t.unproven {
		if t.report.FateOf(&v.Message) == ledger.IsDropped {
			out.PoisonAcked++
		}
	}
	for _, c := range t.casualties {
		if fate := t.report.FateOf(&c.Message); fate != ledger.IsLost && fate != ledger.IsDropped {
			continue
		}
		if c.atStop {
			out.LostAtStop++
		} else {
			out.LostAtCrash++
		}
	}
	out.Strikes = t.strikesMade()
	out.Losses = t.lossesByCause(out.Strikes)
	return out
}
