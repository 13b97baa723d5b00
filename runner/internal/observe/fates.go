package observe

import (
	"cmp"
	"math/bits"
	"slices"

	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
)

// Fate also decides for a message that is missing.
func (o *Observer) Fate(e ledger.Entry) ledger.Fate {
	if f, evident := e.EvidentFate(); evident || !e.Has(ledger.Accepted) || e.Has(ledger.InDoubt) || !o.Census.finished {
		return f
	}
	switch last := o.flows.all()[e.Flow()]; {
	case last.Move == result.MoveAck && e.Has(ledger.Poisoned):
		return ledger.IsDropped // a service acked it, and sent it nowhere
	case last.mayBeHeld:
		return ledger.IsHeld
	case o.Census.SinkMissed.Load() && last.Move == result.MoveReject && last.Route.DeadEnd == result.NoDeadLetter:
		return ledger.IsDropped // our own reject is evidence enough
	case o.Census.SinkMissed.Load() && last.mayBeDropped:
		return ledger.IsUntraced
	default:
		return ledger.IsLost
	}
}

// settleLedger counts the fates, and where the lost were last seen.
func (o *Observer) settleLedger(out *result.Run) {
	var all ledger.Tally
	var byKind [kinds]ledger.Tally
	var bars [attemptBars]int64
	unprocessed := make([]ledger.Tally, len(o.layout.Load().queues)) // good messages, by consumed queue
	lostAfter := make([]int64, len(o.flows.all()))
	for id, e := range o.Ledger.All() {
		f, k := o.Fate(e), o.kindOf(id, e)
		if all[f]++; f == ledger.IsLost {
			lostAfter[e.Flow()]++
		} else if f == ledger.IsHeld {
			out.Flows[e.Flow()].Held++
		}
		if last := &out.Flows[e.Flow()]; last.Move == result.MoveAck && !e.Has(ledger.Processed) {
			last.Count++
		}
		if byKind[k][f]++; k == goodKind && f != ledger.IsProcessed {
			if q := o.servedIn(id, e); q != nil {
				unprocessed[q.Index][f]++
			}
		}
		bars[attemptBar(o.Ledger.Attempts(id, e))]++
	}
	var poisonDuplicates int64
	for i, g := range o.Groups {
		own := unprocessed[g.Consumes.Index]
		own[ledger.IsProcessed], poisonDuplicates = g.successes.Load(), poisonDuplicates+g.poisonDuplicates.Load()
		out.Consumers[i].Good = &result.Good{Ledger: own.Ledger(g.duplicates.Load() - g.poisonDuplicates.Load()), Latency: goodLatency(g)}
	}
	out.Census = result.Census{
		Finished: o.Census.finished, Held: all[ledger.IsHeld], Copies: o.Census.copies.Load(), Untraced: all[ledger.IsUntraced], SinkLimited: o.Census.SinkLimited.Load(),
	}
	out.Good = &result.Good{Ledger: byKind[goodKind].Ledger(out.Messages.Duplicates - poisonDuplicates), Latency: goodLatency(o.Groups...)}
	out.Messages, out.Poison.Ledger = all.Ledger(out.Messages.Duplicates), new(byKind[poisonKind].Ledger(poisonDuplicates))
	out.Poison.Messages, out.Doomed = out.Poison.Published, o.Census.doomed.totals()
	for flow, count := range lostAfter {
		if count > 0 {
			out.Losses = append(out.Losses, result.Loss{Flow: flow, Count: count})
		}
	}
	slices.SortStableFunc(out.Losses, func(a, b result.Loss) int { return cmp.Compare(b.Count, a.Count) })
	for bar, count := range bars {
		if from, to := int64(bar), int64(bar); count > 0 {
			if bar > singleBars {
				to = singleBars << (bar - singleBars)
				from = to/2 + 1
			}
			out.Attempts = append(out.Attempts, result.Attempts{From: from, To: to, Messages: count})
		}
	}
}

// Attempts up to singleBars have a bar each; beyond it, each bar is twice as wide as the last.
const (
	singleBars  = 32
	attemptBars = singleBars + 64
)

func attemptBar(attempts int64) int {
	if attempts <= singleBars {
		return int(attempts)
	}
	return singleBars + bits.Len64(uint64(attempts-1)/singleBars)
}
