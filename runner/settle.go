package runner

import (
	"cmp"
	"math"
	"slices"
)

// verb is how a delivery is settled.
type verb uint8

const (
	ack verb = iota
	nackRequeue
	rejectRequeue
	discard // without requeue, basic.nack and basic.reject mean the same
)

type settlement struct {
	tag  uint64
	verb verb
}

// batch is the finished work that a consumer has not yet written.
type batch struct {
	settlements []settlement
	waits       []move      // rejected messages, to be stamped just before the write
	afterAcks   []republish // ack-first republishes
	corked      int         // confirm-first republishes, in the outbox's wire
}

func (b *batch) size() int { return len(b.settlements) + b.corked }

func (b *batch) settle(tag uint64, v verb) { b.settlements = append(b.settlements, settlement{tag, v}) }

func (b *batch) reset() {
	clear(b.afterAcks)
	b.settlements, b.waits, b.afterAcks, b.corked = b.settlements[:0], b.waits[:0], b.afterAcks[:0], 0
}

// batchLimit leaves the broker half of the prefetch to work on.
func (c *consumer) batchLimit() int {
	if c.link.wire.unbatched {
		return 0
	}
	return min(c.Prefetch/2, 512)
}

func (c *consumer) flush() error {
	now := c.control.now()
	for i := range c.batch.waits {
		c.report.written(&c.batch.waits[i], now)
	}
	if !c.AutoAck && len(c.batch.settlements) > 0 {
		c.link.wire.cork()
		if err := cmp.Or(c.writeSettlements(), c.link.wire.flush()); err != nil {
			return c.link.cause(err)
		}
	}
	// A crash that is due strikes between the two halves of a republish, whichever comes first.
	crashing := c.crashBy.Load() != noCrash
	if crashing && len(c.batch.afterAcks) > 0 {
		return errCrash
	}
	for i := range c.batch.afterAcks {
		c.batch.corked++
		if err := c.send(&c.batch.afterAcks[i]); err != nil {
			return err
		}
	}
	if c.batch.corked > 0 && c.out != nil {
		if err := c.out.wire.flush(); err != nil {
			return err
		}
		if crashing {
			return errCrash
		}
	}
	c.report.released(len(c.batch.settlements))
	c.control.republishing.Add(-int64(len(c.batch.afterAcks)))
	c.batch.reset()
	return nil
}

// writeSettlements sends one frame for each run of the same verb. A frame with
// "multiple" covers every lower tag, so none may lie beyond an unfinished delivery.
func (c *consumer) writeSettlements() error {
	list := c.batch.settlements
	slices.SortFunc(list, func(a, b settlement) int { return cmp.Compare(a.tag, b.tag) })
	unfinished := c.oldestUnfinished()
	multiple := false
	for i, s := range list {
		if i+1 < len(list) && list[i+1].verb == s.verb && list[i+1].tag < unfinished && s.verb != rejectRequeue {
			multiple = true
			continue
		}
		var err error
		switch s.verb {
		case ack:
			err = c.link.Ack(s.tag, multiple)
		case rejectRequeue:
			err = c.link.Reject(s.tag, true)
		default:
			err = c.link.Nack(s.tag, multiple, s.verb == nackRequeue)
		}
		if err != nil {
			return err
		}
		multiple = false
	}
	return nil
}

func (c *consumer) oldestUnfinished() uint64 {
	for i := 0; c.out != nil && i < c.out.unconfirmed.size; i++ {
		if r := &c.out.unconfirmed.at(i).note; !r.step.AckFirst {
			return r.tag
		}
	}
	if c.jobs.size > 0 {
		return c.jobs.first().tag
	}
	return math.MaxUint64
}
