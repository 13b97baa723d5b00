package runner

import "dlxbench/result"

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

// evidentFate is the first that fits what was seen of a message; false if nothing does, and it is missing.
func (e entry) evidentFate() (fate, bool) {
	switch {
	case e.has(processed) && !e.has(poisoned):
		return fateProcessed, true
	case e.has(parked):
		return fateParked, true
	case e.has(pending):
		return fatePending, true
	case e.has(dropped):
		return fateDropped, true
	case e.has(processed):
		return fateParked, true // another queue's consumer has taken it in
	case e.has(returned), e.has(turnedDown) && !e.has(accepted): // a nack says nothing of a copy that was seen
		return fateRefused, true
	default:
		return fateUnknown, false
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

// answer is the broker's word on a publish.
type answer int

// The answers.
const (
	confirmed answer = iota
	nacked
	unanswered // the channel closed first
)
