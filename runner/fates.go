package runner

import (
	"cmp"
	"math/bits"
	"slices"

	"dlxbench/result"
)

// settleLedger gives each message the first fate that fits.
func (r *run) settleLedger(out *result.Run) {
	m, flows := &out.Messages, r.flows.all()
	*m = result.Messages{Duplicates: m.Duplicates}
	lostAfter := make([]int64, len(flows))
	var bars [attemptBars]int64
	for id, e := range r.ledger.all() {
		m.Published++
		switch {
		case e.has(processed):
			m.Processed++
		case e.has(parked):
			m.Parked++
		case e.has(pending):
			m.Pending++
		case e.has(dropped):
			m.Dropped++
		case e.has(refused):
			m.Refused++
		case !e.has(accepted), e.has(inDoubt), !out.Census.Finished:
			m.Unknown++
		case flows[e.flow()].mayBeHeld:
			m.Unknown++
			out.Census.Held++
		default:
			m.Lost++
			lostAfter[e.flow()]++
		}
		attempts := r.ledger.attempts(id, e)
		bars[attemptBar(attempts)]++
		if e.has(poisoned) || attempts == 0 && !e.has(refused) && r.wouldBePoison(id) {
			out.Poison.Messages++
		}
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
