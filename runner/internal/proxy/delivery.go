package proxy

// deliveries are those of a channel that await their settlement.
type deliveries struct {
	unsettled outstanding[Receipt] // nil for one that is not followed
	settling  []Receipt            // kept only to spare an allocation
}

// acknowledgement is a basic.ack, basic.nack or basic.reject.
type acknowledgement struct {
	tag      uint64
	multiple bool
	Settlement
}

func readAcknowledgement(id method, args *fields) acknowledgement {
	tag, bits := args.longLong(), args.bits()
	switch id {
	case basicAck:
		return acknowledgement{tag, bits[0], Settlement{Method: "ack"}}
	case basicNack:
		return acknowledgement{tag, bits[0], Settlement{Method: "nack", Requeue: bits[1]}}
	default:
		return acknowledgement{tag, false, Settlement{Method: "reject", Requeue: bits[0]}}
	}
}

// strongestCut is the verdict on a frame of which two were given. Withhold counts as Pass.
func strongestCut(a, b Verdict) Verdict {
	switch {
	case a == CutBefore || b == CutBefore:
		return CutBefore
	case a == CutAfter || b == CutAfter:
		return CutAfter
	}
	return Pass
}

func (v Verdict) cuts() bool { return v == CutBefore || v == CutAfter }

func (ch *channel) deliver(c *content) (verdict Verdict) {
	var receipt Receipt
	from, known := ch.subscriptionOf(c)
	if known {
		receipt, verdict = ch.watcher.Delivered(&c.message, from.Queue, from.AutoAck)
	}
	if !known || !from.AutoAck {
		ch.unsettled.add(c.tag, receipt)
	}
	return strongestCut(verdict, Pass)
}

func (ch *channel) acknowledge(id method, args *fields) Verdict {
	ack := readAcknowledgement(id, args)
	switch all := ack.multiple && ack.tag == 0; {
	case args.bad:
		return Pass
	case all:
		// In a transaction it must not cover what is delivered between now and the commit.
		if ack.tag = ch.unsettled.last; ack.tag == 0 {
			return Pass
		}
	case ch.unsettled.find(ack.tag) == nil:
		ch.doomed = true // RabbitMQ settles nothing, and closes the channel with 406
		return Pass
	}
	if ch.tx != nil {
		ch.tx.acks = append(ch.tx.acks, ack)
		return Pass
	}
	return ch.settle(ack)
}

// settle tells of acknowledgements that take effect with one frame.
func (d *deliveries) settle(acks ...acknowledgement) (verdict Verdict) {
	receipts := d.settling[:0]
	for _, ack := range acks {
		told := len(receipts)
		receipts = d.unsettled.take(receipts, ack.tag, ack.multiple)
		for _, receipt := range receipts[told:] {
			if receipt != nil {
				verdict = strongestCut(verdict, receipt.Settled(ack.Settlement))
			}
		}
	}
	if verdict == CutBefore {
		abandonEach(receipts)
	}
	clear(receipts)
	d.settling = receipts
	return verdict
}

func (ch *channel) recover(id method) {
	ch.abandon()
	if id == basicRecover { // it also returns the deliveries that cross it on the wire
		ch.ask(id, false, func(fields) { ch.abandon() })
	}
}

func (d *deliveries) abandon() { abandonEach(d.unsettled.takeAll()) }

func abandonEach(receipts []Receipt) {
	for _, receipt := range receipts {
		if receipt != nil {
			receipt.Abandoned()
		}
	}
}
