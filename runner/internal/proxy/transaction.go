package proxy

import (
	"sync/atomic"

	"dlxbench/runner/internal/fifo"
)

// commits numbers them across connections, since a message may come by one and leave by another.
var commits atomic.Uint64

// transaction keeps what a channel has sent since its last commit or rollback. The frames have been forwarded,
// but have no effect yet, so the watcher has not heard of them.
type transaction struct {
	publishes []*Message
	size      int // of publishes, roughly
	acks      []acknowledgement
	ending    fifo.Ring[txEnd]
}

// txEnd is a commit or a rollback that awaits its answer.
type txEnd struct {
	promises []Promise
	hidden   bool // the client is to hear no answer
}

func (t *transaction) keep(m *Message) {
	const overhead = 128
	t.publishes = append(t.publishes, m.clone())
	t.size += overhead + len(m.headers) + len(m.Tokens)*TokenSize
}

func (t *transaction) end(e txEnd) {
	t.publishes, t.size, t.acks = nil, 0, t.acks[:0]
	t.ending.Push(e)
}

func (ch *channel) commit(out *[]byte) (verdict Verdict) {
	if ch.tx == nil {
		return Pass
	}
	var end txEnd
	commit := Commit(commits.Add(1))
	for i := range ch.tx.acks {
		ch.tx.acks[i].Commit = commit
	}
	for _, m := range ch.tx.publishes {
		m.Commit = commit
		promise, v := ch.watcher.Published(m, true)
		end.promises = append(end.promises, promise)
		end.hidden = end.hidden || v == Withhold
		verdict = strongestCut(verdict, v)
	}
	switch {
	case verdict == CutBefore:
	case end.hidden && verdict == CutAfter:
		verdict = CutBefore
	case end.hidden:
		// The broker has the publish already, so it can be withheld only with all of its transaction.
		*out = appendMethod(*out, ch.number, txRollback, nil)
		ch.withheld = append(ch.withheld, end.promises...)
		end.promises, verdict = nil, Withhold
	default:
		verdict = strongestCut(verdict, ch.settle(ch.tx.acks...))
	}
	ch.tx.end(end)
	return verdict
}

func (ch *channel) rollBack() {
	if ch.tx != nil {
		ch.tx.end(txEnd{})
	}
}

func (ch *channel) transactionEnded() (verdict Verdict) {
	if ch.tx == nil || ch.tx.ending.Size == 0 {
		return Pass
	}
	end := ch.tx.ending.Pop()
	if end.hidden {
		return Withhold
	}
	for _, promise := range end.promises {
		verdict = strongestCut(verdict, answer(promise, true))
	}
	return verdict
}
