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
	case e.has(processed):
		return fateProcessed
	case e.has(parked):
		return fateParked
	case e.has(pending):
		return fatePending
	case e.has(dropped):
		return fateDropped
	case e.has(refused):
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

// settleLedger counts the fates, and where the lost were last seen.
func (r *run) settleLedger(out *result.Run) {
	var published int64
	var count [fates]int64
	var bars [attemptBars]int64
	lostAfter := make([]int64, len(r.flows.all()))
	for id, e := range r.ledger.all() {
		f := r.fate(e)
		published++
		if count[f]++; f == fateLost {
			lostAfter[e.flow()]++
		}
		attempts := r.ledger.attempts(id, e)
		bars[attemptBar(attempts)]++
		if e.has(poisoned) || attempts == 0 && !e.has(refused) && r.wouldBePoison(id) {
			out.Poison.Messages++
		}
	}
	out.Census = result.Census{Finished: r.censusFinished, Held: count[fateHeld], Copies: r.copiesFound.Load(), Untraced: count[fateUntraced]}
	out.Messages = result.Messages{
		Published: published, Processed: count[fateProcessed], Parked: count[fateParked], Pending: count[fatePending],
		Dropped: count[fateDropped], Refused: count[fateRefused], Unknown: count[fateUnknown] + count[fateHeld] + count[fateUntraced],
		Lost: count[fateLost], Duplicates: out.Messages.Duplicates,
	}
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

// wouldBePoison is for a message that no handler met: it asks the first that would have.
func (r *run) wouldBePoison(id messageID) bool {
	s := r.sources[id.group()]
	if len(s.flow.To) == 0 {
		return false
	}
	consumer := r.queues[s.flow.To[id.copyIndex()]].place.Consumer
	return consumer != nil && messageLuck(s.luck, id.number()).poison(&consumer.Fail)
}
