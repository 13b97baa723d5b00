package runner

import (
	"cmp"
	"math/bits"
	"slices"

	"dlxbench/result"
)

func (o *observer) fate(e entry) fate {
	if f, evident := e.evidentFate(); evident || !e.has(accepted) || e.has(inDoubt) || !o.census.finished {
		return f
	}
	switch last := o.flows.all()[e.flow()]; {
	case last.mayBeHeld:
		return fateHeld
	case o.census.sinkMissed.Load() && last.Move == result.MoveReject && last.Route.DeadEnd == result.NoDeadLetter:
		return fateDropped // our own reject is evidence enough
	case o.census.sinkMissed.Load() && last.mayBeDropped:
		return fateUntraced
	default:
		return fateLost
	}
}

// settleLedger counts the fates, and where the lost were last seen.
func (o *observer) settleLedger(out *result.Run) {
	var all tally
	var byKind [kinds]tally
	var bars [attemptBars]int64
	unprocessed := make([]tally, len(o.queueList)) // good messages, by consumed queue
	lostAfter := make([]int64, len(o.flows.all()))
	for id, e := range o.ledger.all() {
		f, k := o.fate(e), o.kindOf(id, e)
		if all[f]++; f == fateLost {
			lostAfter[e.flow()]++
		}
		if byKind[k][f]++; k == goodKind && f != fateProcessed {
			if q := o.servedIn(id, e); q != nil {
				unprocessed[q.index][f]++
			}
		}
		bars[attemptBar(o.ledger.attempts(id, e))]++
	}
	var poisonDuplicates int64
	for i, g := range o.groups {
		own := unprocessed[g.queue.index]
		own[fateProcessed], poisonDuplicates = g.successes.Load(), poisonDuplicates+g.poisonDuplicates.Load()
		out.Consumers[i].Good = &result.Good{Ledger: own.ledger(g.duplicates.Load() - g.poisonDuplicates.Load()), Latency: goodLatency(g)}
	}
	out.Census = result.Census{
		Finished: o.census.finished, Held: all[fateHeld], Copies: o.census.copies.Load(), Untraced: all[fateUntraced], SinkLimited: o.census.sinkLimited.Load(),
	}
	out.Good = &result.Good{Ledger: byKind[goodKind].ledger(out.Messages.Duplicates - poisonDuplicates), Latency: goodLatency(o.groups...)}
	out.Messages, out.Poison.Ledger = all.ledger(out.Messages.Duplicates), new(byKind[poisonKind].ledger(poisonDuplicates))
	out.Poison.Messages, out.Doomed = out.Poison.Published, o.census.doomed.totals()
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
