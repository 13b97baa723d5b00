package ledger

import "dlxbench/result"

// Fate is what became of a message.
type Fate int

// The fates.
const (
	IsProcessed Fate = iota
	IsParked
	IsPending
	IsDropped
	IsRefused
	IsUnknown
	IsHeld     // unknown too: an at-least-once queue may have it
	IsUntraced // unknown too: the sink may have missed its drop
	IsLost
	fates
)

func (f Fate) String() string {
	return [fates]string{"processed", "parked", "pending", "dropped", "refused", "unknown", "unknown", "unknown", "lost"}[f]
}

// EvidentFate is the first that fits what was seen of a message; false if nothing does, and it is missing.
func (e Entry) EvidentFate() (Fate, bool) {
	switch {
	case e.Has(Processed) && !e.Has(Poisoned):
		return IsProcessed, true
	case e.Has(Parked):
		return IsParked, true
	case e.Has(Pending):
		return IsPending, true
	case e.Has(Dropped):
		return IsDropped, true
	case e.Has(Processed):
		return IsParked, true // another queue's consumer has taken it in
	case e.Has(Returned), e.Has(TurnedDown) && !e.Has(Accepted): // a nack says nothing of a copy that was seen
		return IsRefused, true
	default:
		return IsUnknown, false
	}
}

// Tally counts messages by fate.
type Tally [fates]int64

// Ledger is the tally as a result stores it.
func (t *Tally) Ledger(duplicates int64) result.Ledger {
	l := result.Ledger{
		Processed: t[IsProcessed], Parked: t[IsParked], Pending: t[IsPending], Dropped: t[IsDropped], Refused: t[IsRefused],
		Unknown: t[IsUnknown] + t[IsHeld] + t[IsUntraced], Lost: t[IsLost], Duplicates: duplicates,
	}
	for _, count := range t {
		l.Published += count
	}
	return l
}

// Answer is the broker's word on a publish.
type Answer int

// The answers.
const (
	Confirmed Answer = iota
	Nacked
	Unanswered // the channel closed first
)
