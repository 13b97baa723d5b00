package observe

import "dlxbench/runner/internal/ledger"

// arrives ends a message's wait, and tells whether it is new to the queue and was not just put back there.
// The broker's flag cannot say: a message that a quorum queue has delivered keeps it through any dead-lettering.
func (o *Observer) arrives(m *Message, d *Delivery, q *Queue) bool {
	if len(m.lastFlow.Waits) > 0 {
		m.since = o.endWait(m, d.Redelivered)
	}
	if m.diedIn == nil {
		return !d.Redelivered
	}
	deathsThen := o.putBack.Take(m.ID)
	switch last := m.lastFlow; {
	case !d.Redelivered:
		return true
	case deathsThen > 0:
		return m.deaths > deathsThen
	case m.cell.Read().Has(ledger.Processed): // its ack was lost
		return false
	default:
		// One that was sent away from here has either waited, or its settlement was lost.
		return last.From != q.Name || last.leadsTo(q.Name) || m.since.flow != nil
	}
}

// goesBack notes how often a message had died when it was left to its queue.
func (o *Observer) goesBack(m *Message) {
	if m.diedIn != nil {
		o.putBack.Put(m.ID, m.deaths)
	}
}
