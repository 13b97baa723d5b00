package client

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"time"

	"dlxbench/runner/internal/observe"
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
	waits       []observe.Move // rejected messages, to be stamped just before the write
	afterAcks   []republish    // ack-first republishes
	corked      int            // confirm-first republishes, in the outbox's wire
	released    int            // the settlements that the observer knows to be over
	urgent      bool           // some settlement is no ack
}

func (b *batch) size() int { return len(b.settlements) + b.corked }

func (b *batch) settle(tag uint64, v verb) {
	b.settlements, b.urgent = append(b.settlements, settlement{tag, v}), b.urgent || v != ack
}

func (b *batch) reset() {
	clear(b.afterAcks)
	b.settlements, b.waits, b.afterAcks, b.corked = b.settlements[:0], b.waits[:0], b.afterAcks[:0], 0
	b.released, b.urgent = 0, false
}

// batchLimit leaves the broker half of the prefetch to work on.
func (c *consumer) batchLimit() int {
	if c.link.Wire.Unbatched {
		return 0
	}
	return min(c.Prefetch/2, 512)
}

// ackSpacing is how long acks may wait for one another. A write wakes the broker, which costs more than ten messages do.
const ackSpacing = 8 * time.Millisecond

// acksCanWait is true only where no figure can show it: the broker has most of the prefetch left
// to send, and no fault can turn a finished message into a duplicate.
func (c *consumer) acksCanWait() bool {
	b := &c.batch
	return !b.urgent && b.corked+len(b.afterAcks)+len(b.waits) == 0 && len(c.control.Plan.Faults) == 0 &&
		2*(b.size()+c.jobs.Size) < c.batchLimit() && c.control.Now() < c.flushedAt+ackSpacing
}

// release takes finished deliveries out of their queue's depth.
func (c *consumer) release() {
	c.report.Released(len(c.batch.settlements) - c.batch.released)
	c.batch.released = len(c.batch.settlements)
}

func (c *consumer) flush() error {
	now := c.control.Now()
	c.flushedAt = now
	for i := range c.batch.waits {
		c.report.Written(&c.batch.waits[i], now)
	}
	if !c.AutoAck && len(c.batch.settlements) > 0 {
		c.link.Wire.Cork()
		if err := cmp.Or(c.writeSettlements(), c.link.Wire.Flush()); err != nil {
			return c.link.Cause(err)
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
		if err := c.out.Wire.Flush(); err != nil {
			return err
		}
		if crashing {
			return errCrash
		}
	}
	c.release()
	c.control.republishing.Add(-int64(len(c.batch.afterAcks)))
	c.batch.reset()
	return nil
}

// frames joins each run of the same verb into one settlement, with true for "multiple". That
// covers every lower tag, so none may lie beyond an unfinished delivery.
func frames(list []settlement, unfinished uint64) iter.Seq2[settlement, bool] {
	return func(yield func(settlement, bool) bool) {
		slices.SortFunc(list, func(a, b settlement) int { return cmp.Compare(a.tag, b.tag) })
		multiple := false
		for i, s := range list {
			joins := i+1 < len(list) && list[i+1].verb == s.verb && list[i+1].tag < unfinished && s.verb != rejectRequeue
			if !joins && !yield(s, multiple) {
				return
			}
			multiple = joins
		}
	}
}

func (c *consumer) writeSettlements() (err error) {
	for s, multiple := range frames(c.batch.settlements, c.oldestUnfinished()) {
		switch s.verb {
		case ack:
			err = c.link.Ack(s.tag, multiple)
		case rejectRequeue:
			err = c.link.Reject(s.tag, true)
		default:
			err = c.link.Nack(s.tag, multiple, s.verb == nackRequeue)
		}
		if err != nil {
			break
		}
	}
	return err
}

func (c *consumer) oldestUnfinished() uint64 {
	for i := 0; c.out != nil && i < c.out.Unconfirmed.Size; i++ {
		if r := &c.out.Unconfirmed.At(i).Note; !r.step.AckFirst {
			return r.tag
		}
	}
	if c.jobs.Size > 0 {
		return c.jobs.First().tag
	}
	return math.MaxUint64
}
