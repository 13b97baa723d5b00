package proxy

import "encoding/binary"

// confirms follows the publishes of a channel in confirm mode. The broker never sees a withheld publish,
// so from then on its numbers are lower than the client's.
type confirms struct {
	confirming           bool
	published, forwarded uint64
	unconfirmed          outstanding[publish] // by the broker's number
	answering            []publish            // kept only to spare an allocation
	withheld             []Promise
}

type publish struct {
	number  uint64 // the client's
	promise Promise
}

func (ch *channel) publish(m *Message) Verdict {
	if ch.closing || ch.doomed {
		return Pass
	}
	if ch.tx != nil {
		ch.tx.keep(m)
		return Pass
	}
	promise, verdict := ch.watcher.Published(m, ch.confirming)
	if !ch.confirming {
		return verdict
	}
	if ch.published++; verdict == Withhold {
		ch.withheld = append(ch.withheld, promise)
	} else {
		ch.forwarded++
		ch.unconfirmed.add(ch.forwarded, publish{ch.published, promise})
	}
	return verdict
}

func (ch *channel) confirm(id method, args *fields, out *[]byte) (verdict Verdict) {
	ack := readAcknowledgement(id, args)
	if args.bad {
		return Pass
	}
	ch.answering = ch.unconfirmed.take(ch.answering[:0], ack.tag, ack.multiple)
	defer clear(ch.answering)
	for _, p := range ch.answering {
		verdict = strongestCut(verdict, answer(p.promise, id == basicAck))
	}
	if ch.published == ch.forwarded || verdict == CutBefore {
		return verdict
	}
	// One by one, since a multiple confirm would cover the withheld publish.
	for _, p := range ch.answering {
		*out = appendMethod(*out, ch.number, id, append(binary.BigEndian.AppendUint64(nil, p.number), 0))
	}
	if verdict == CutAfter {
		return cutAfterReplacement
	}
	return Withhold
}

func answer(promise Promise, accepted bool) Verdict {
	if promise == nil {
		return Pass
	}
	return promise.Answered(accepted)
}

func (ch *channel) breakPromises() {
	promises := ch.withheld
	for _, p := range ch.unconfirmed.takeAll() {
		promises = append(promises, p.promise)
	}
	for ch.tx != nil && ch.tx.ending.Size > 0 {
		promises = append(promises, ch.tx.ending.Pop().promises...)
	}
	for _, promise := range promises {
		if promise != nil {
			promise.Unanswered()
		}
	}
}
