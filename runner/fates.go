package runner

import (
	"cmp"
	"math/bits"
	"slices"

	"dlxbench/result"
)

// fate is what became of a message.
type fate int

const (
	fateProcessed fate = iota
	fateParked
	fatePending
	fateDropped
	fateRefused
	fateUnknown
	fateHeld     // unknown too: an at-least-once queue may have it
	fateUntraced // unknown too: the sink may have missed its drop
	fateLost
	fates
)

func (f fate) String() string {
	return [fates]string{"processed", "parked", "pending", "dropped", "refused", "unknown", "unknown", "unknown", "lost"}[f]
}

// fate is the first that fits.
func (r *run) fate(e entry) fate {
	switch {
	case e.has(processed) && !e.has(poisoned):
		return fateProcessed
	case e.has(parked):
		return fateParked
	case e.has(pending):
		return fatePending
	case e.has(dropped):
		return fateDropped
	case e.has(processed):
		return fateParked // another queue's consumer has taken it in
	case e.refused():
		return fateRefused
	case !e.has(accepted), e.has(inDoubt), !r.censusFinished:
		return fateUnknown
	}
	switch last := r.flows.all()[e.flow()]; {
	case last.mayBeHeld:
		return fateHeld
	case r.sinkMissed.Load() && last.Move == result.MoveReject && last.Route.DeadEnd == result.NoDeadLetter:
		return fateDropped // our own reject is evidence enough
	case r.sinkMissed.Load() && last.mayBeDropped:
		return fateUntraced
	default:
		return fateLost
	}
}

// tally counts messages by fate.
type tally [fates]int64

func (t *tally) ledger(duplicates int64) result.Ledger {
	l := result.Ledger{
		Processed: t[fateProcessed], Parked: t[fateParked], Pending: t[fatePending], Dropped: t[fateDropped], Refused: t[fateRefused],
		Unknown: t[fateUnknown] + t[fateHeld] + t[fateUntraced], Lost: t[fateLost], Duplicates: duplicates,
	}
	for _, count := range t {
		l.Published += count
	}
	return l
}

// settleLedger counts the fates, and where the lost were last seen.
func (r *run) settleLedger(out *result.Run) {
	var all tally
	var byKind [kinds]tally
	var bars [attemptBars]int64
	unprocessed := make([]tally, len(r.queueList)) // good messages, by consumed queue
	lostAfter := make([]int64, len(r.flows.all()))
	for id, e := range r.ledger.all() {
		f, k := r.fate(e), r.kindOf(id, e)
		if all[f]++; f == fateLost {
			lostAfter[e.flow()]++
		}
		if byKind[k][f]++; k == goodKind && f != fateProcessed {
			if q := r.servedIn(id, e); q != nil {
				unprocessed[q.index][f]++
			}
		}
		bars[attemptBar(r.ledger.attempts(id, e))]++
	}
	var poisonDuplicates int64
	for i, g := range r.crews {
		own := unprocessed[g.queue.index]
		own[fateProcessed], poisonDuplicates = g.successes.Load(), poisonDuplicates+g.poisonDuplicates.Load()
		out.Consumers[i].Good = &result.Good{Ledger: own.ledger(g.duplicates.Load() - g.poisonDuplicates.Load()), Latency: goodLatency(g)}
	}
	out.Census = result.Census{
		Finished: r.censusFinished, Held: all[fateHeld], Copies: r.copiesFound.Load(), Untraced: all[fateUntraced], SinkLimited: r.sinkLimited.Load(),
	}
	out.Good = &result.Good{Ledger: byKind[goodKind].ledger(out.Messages.Duplicates - poisonDuplicates), Latency: goodLatency(r.crews...)}
	out.Messages, out.Poison.Ledger = all.ledger(out.Messages.Duplicates), new(byKind[poisonKind].ledger(poisonDuplicates))
	out.Poison.Messages, out.Doomed = out.Poison.Published, r.doomed.totals()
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
