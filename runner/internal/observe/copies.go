package observe

import (
	"cmp"
	"slices"

	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
)

// copyOf tells which copy of a fan-out has come to in, having first died in firstDiedIn. Either may be nil.
func (o *Observer) copyOf(m *Message, firstDiedIn, in *Queue) int {
	own := -1
	if q := cmp.Or(firstDiedIn, in); q != nil {
		own = slices.Index(m.source.Flow.To, q.Name)
	}
	if own >= 0 && len(o.Plan.Services) == 0 {
		return own
	}
	// A service does not say which copy it sends on, and the death may be of an earlier round.
	for _, q := range []*Queue{in, firstDiedIn} {
		if i := o.copySentTo(m, q, own); i >= 0 {
			return i
		}
	}
	if own >= 0 {
		return own
	}
	// No move leads here, so it is what a service has made of its copy.
	return max(0, slices.IndexFunc(m.source.Flow.targets, func(q *Queue) bool { by := q.Place().Consumer; return by != nil && by.Watched }))
}

// copySentTo is a copy whose last move leads to q, or -1. Such copies are alike, so it is one that is neither
// accounted for nor in a consumer's hands. own is the copy that the message shows itself to be, or -1; it comes first.
func (o *Observer) copySentTo(m *Message, q *Queue, own int) int {
	if q == nil {
		return -1
	}
	inHand := o.inHand.Lock(m.ID.WithCopy(0))
	defer inHand.Unlock()
	sent := -1
	for n := range m.source.copies {
		i := (max(own, 0) + n) % m.source.copies
		id := m.ID.WithCopy(i)
		c := o.Ledger.Cell(id)
		if !c.Exists() || c.Read().Flow() < 0 {
			continue
		}
		last := o.flows.all()[c.Read().Flow()]
		// Only a republish takes a copy through the queue of another.
		mayBe := i == own || last.Move == result.MoveRepublish || last.Move != result.MovePublish && (own < 0 || last.From == m.source.Flow.To[own])
		if !mayBe || !slices.Contains(last.Reached, q.Name) {
			continue
		}
		if !c.Read().Has(ledger.Processed|ledger.Parked|ledger.Pending) && !inHand.Values[id] {
			if m.claimed = m.in != nil && !m.attempted; m.claimed { // by a delivery
				inHand.Values[id] = true
			}
			return i
		}
		if own < 0 {
			sent = i
		}
	}
	return sent
}

// letGo takes the end of a delivery, after which its copy can be met again.
func (o *Observer) letGo(m *Message) {
	if m.claimed {
		inHand := o.inHand.Lock(m.ID.WithCopy(0))
		delete(inHand.Values, m.ID)
		inHand.Unlock()
		m.claimed = false
	}
}
