package client

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"dlxbench/internal/rabbit"
	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/field"
	"dlxbench/runner/internal/fifo"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/meter"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"
	"dlxbench/scenarios"

	amqp "github.com/rabbitmq/amqp091-go"
)

// consumerTag is the same for all, since each consumer has its own channel. A string of one byte costs no allocation.
const consumerTag = "d"

// stampProbe is how many deliveries share one timing of our own delay. It is prime, so as to fall anywhere in a batch.
const stampProbe = 7

// floodProbe is how many deliveries share one count of those to come.
const floodProbe = 32

const noCrash = 0

var errCancelled = errors.New("the broker cancelled the consumer")

// consumer is one connection and one handler. Its loop never sleeps: work is a time
// on a running schedule, so that arrivals are stamped while the handler is busy.
type consumer struct {
	*consumerGroup
	control *control
	report  *observe.Reporter
	spec    namespace.QueueSpec
	wake    chan struct{} // signalled when the run's mode changes
	timer   await.Timer
	// crashBy is the time by which a fault wants it crashed, or noCrash.
	crashBy atomic.Int64
	serving atomic.Bool

	link      *link.Link
	inbox     <-chan amqp.Delivery
	out       *link.Outbox[republish] // nil unless a step republishes
	jobs      fifo.Ring[job]
	busyUntil time.Duration // when the handler finished its last attempt
	batch     batch
	flushedAt time.Duration
	lastTag   uint64

	outgoing outgoing // reused for every republish, since it is encoded when Publish returns
}

// job is a delivery that waits for the handler.
type job struct {
	observe.Message
	tag         uint64
	readyAt     time.Duration
	holds       int64
	busy        bool // counted in its group's busy
	redelivered bool
	headers     field.Table
	forwarded   *amqp.Publishing // kept only to republish
}

func (c *consumer) connect(ctx context.Context) (err error) {
	for c.downs.Load() > 0 && ctx.Err() == nil {
		select {
		case <-c.wake:
		case <-ctx.Done():
		}
	}
	c.crashBy.Store(noCrash)
	c.lastTag = 0
	d := c.control.dialerOf(c.Name)
	if d.TimesArrivals = true; !c.republishes && c.control.Tokens == nil {
		d.KeepOfBody = scenarios.HeaderSize
	}
	if c.link, err = d.Dial(ctx, "consumer "+c.Name); err != nil {
		return err
	}
	err = c.link.Within(link.CallTimeout, c.subscribe)
	if err == nil && c.republishes && c.control.mode() == working {
		// A connection of its own, because an alarm blocks every connection that publishes.
		c.out, err = link.OpenOutbox[republish](ctx, c.control.dialerOf(c.Name), "republisher "+c.Name, c.control.returnedRepublish)
	}
	if err != nil {
		c.link.Close()
	}
	return err
}

func (c *consumer) subscribe() (err error) {
	// As applications do, it declares a queue that goes with its connection or its node.
	if q := c.Consumes; q.Exclusive || q.AutoDelete || !q.Durable {
		if err := c.spec.Declare(c.link.Channel); err != nil {
			return err
		}
	}
	if q := c.Consumes; !q.Polled() && q.Arrived.Load() > 0 && q.Subscribers.Load() == 0 {
		state, err := c.link.QueueDeclarePassive(c.spec.Name, false, false, false, false, nil)
		if err != nil {
			return err
		}
		c.control.Resubscribed(q, int64(state.Messages+state.Consumers*c.Prefetch))
	}
	if err := c.link.Qos(c.Prefetch, 0, false); err != nil {
		return err
	}
	c.inbox, err = c.link.Consume(c.spec.Name, consumerTag, c.AutoAck, false, false, false, nil)
	return err
}

// serve handles deliveries until the run lets it leave, or the connection ends.
func (c *consumer) serve(context.Context) (err error) {
	c.Consumes.Subscribers.Add(1)
	defer c.Consumes.Subscribers.Add(-1)
	c.serving.Store(true)
	defer c.serving.Store(false)
	defer c.timer.Release()
	defer func() { c.disconnect(errors.Is(err, errCrash)) }()
	for err == nil {
		if c.control.mode() == counting {
			return c.serveCensus()
		}
		err = c.turn()
	}
	// Since 4.3 a timeout only cancels the consumer, as the deletion of its queue does.
	timeout := cmp.Or(c.Consumes.ConsumerTimeout, rabbit.DefaultConsumerTimeout)
	if link.IsAckTimeout(err) || errors.Is(err, errCancelled) && c.jobs.Size > 0 && c.control.Now()-c.jobs.First().readyAt > timeout*9/10 {
		c.Timeouts.Add(1)
	}
	return err
}

// turn takes one event, and sends what has piled up once nothing more is at hand.
func (c *consumer) turn() error {
	wake, slack := await.Never, await.Never
	if c.batch.size() > 0 {
		if c.batch.size() < c.batchLimit() {
			if took, err := c.takeAtHand(); took {
				return err
			}
		}
		if c.acksCanWait() {
			// The next delivery usually comes first, and takes them along.
			wake = c.flushedAt + 2*ackSpacing
			c.release()
		} else if err := c.flush(); err != nil {
			return err
		}
	}
	if c.canWork() {
		if finish := c.finishTime(c.jobs.First()); finish < wake {
			// A late ack idles the handler only if it runs out of work first.
			wake, slack = finish, time.Duration(c.jobs.Size-1)*c.workOn(c.jobs.First())/2
		}
	}
	if crashBy := time.Duration(c.crashBy.Load()); crashBy != noCrash {
		if crashBy <= c.control.Now() {
			return errCrash
		}
		wake = min(wake, crashBy)
	}
	var workDone <-chan time.Time
	if wake != await.Never {
		workDone = c.timer.At(c.control.Start.Add(wake), slack)
	}
	select {
	case d, open := <-c.inbox:
		return c.receive(&d, open)
	case <-workDone:
		return c.work(c.control.Now())
	case <-c.out.Answered():
		return c.collectAnswers()
	case <-c.wake:
		return nil
	}
}

// takeAtHand receives a delivery if one has already reached this process.
func (c *consumer) takeAtHand() (took bool, err error) {
	wire := c.link.Wire
	if wire.Begun.Load() > c.lastTag+1 { // so the next has been read whole
		d, open := <-c.inbox
		return true, c.receive(&d, open)
	}
	for yielded := false; ; {
		select {
		case d, open := <-c.inbox:
			return true, c.receive(&d, open)
		default:
		}
		switch {
		case !wire.Awaiting.Load():
			// The client is still parsing: it will deliver, or run dry.
			select {
			case d, open := <-c.inbox:
				return true, c.receive(&d, open)
			case <-wire.Drained:
			}
		case yielded:
			return false, nil
		default:
			runtime.Gosched() // the client's last goroutine may still have some
			yielded = true
		}
	}
}

func (c *consumer) receive(d *amqp.Delivery, open bool) error {
	if !open {
		return c.link.Cause(errCancelled)
	}
	now := c.control.Now()
	if c.lastTag = d.DeliveryTag; d.DeliveryTag%stampProbe == 1 {
		if at, known := c.link.Wire.Arrivals.ReadAt(d.DeliveryTag); known {
			c.report.Notes.Note(meter.StampLag, at.Sub(c.control.Start), now)
		}
	}
	if d.DeliveryTag%floodProbe == 0 {
		c.link.Wire.Expect(c.coming())
	}
	m, ours := c.report.Delivered(c.control.Read(d, new(observe.Delivery)), c.Consumes, now)
	if !ours {
		c.batch.settle(d.DeliveryTag, ack)
		return nil
	}
	j := job{Message: m, tag: d.DeliveryTag, readyAt: now, redelivered: d.Redelivered}
	j.headers, _ = link.Content(d.Headers, d.Body)
	if c.republishes {
		j.forwarded = new(envelope.Forwarded(d))
	}
	if !c.loopsPoison || !d.Redelivered || !m.Draws().Poison(c.Fail.Poison) {
		c.progress.Add(1)
		if c.loopsPoison && !c.Consumes.Bounded() && len(c.control.Plan.Faults) == 0 && m.Draws().Poison(c.Fail.Poison) {
			c.looping.Add(1)
		}
		if j.busy = c.loopsPoison; j.busy {
			c.busy.Add(1)
		}
	}
	c.jobs.Push(j)
	return c.work(now)
}

// coming is how many deliveries are sure to follow, and fit in the prefetch. A paced publisher's never count.
func (c *consumer) coming() int64 {
	q := c.Consumes
	forAll := c.control.Flooding(q) + c.looping.Load() - q.Held.Load()
	return min(forAll/max(q.Subscribers.Load(), 1), int64(c.Prefetch-c.jobs.Size))
}

// serveCensus enters all that the consumer holds or is still sent as found in its queue.
// It stays subscribed, since an exclusive or auto-delete queue would go with it.
func (c *consumer) serveCensus() error {
	if err := c.flush(); err != nil {
		return err
	}
	c.closeOutbox()
	c.handOver()
	if err := c.flush(); err != nil {
		return err
	}
	census := collector{c.link, c.link.Channel, c.inbox, c.Prefetch, c.AutoAck}
	return census.collect(c.control.leave, func(d *amqp.Delivery) { c.report.Counted(c.control.Read(d, new(observe.Delivery)), c.Consumes) })
}

func (c *consumer) handOver() {
	for c.jobs.Size > 0 {
		j := c.takeJob()
		c.report.Found(&j.Message, c.Consumes, false)
		c.batch.settle(j.tag, ack)
	}
}

func (c *consumer) takeJob() job {
	j := c.jobs.Pop()
	if j.busy {
		c.busy.Add(-1)
	}
	return j
}

// disconnect forgets what the broker takes back. Auto-acked deliveries are the
// application's: they outlive a connection, but not a crash.
func (c *consumer) disconnect(crashed bool) {
	if crashed {
		c.rule.Crashed()
		c.link.Cut()
		if c.out != nil {
			c.out.Cut()
		}
	}
	c.closeOutbox()
	for c.jobs.Size > 0 && (crashed || !c.AutoAck) {
		j := c.takeJob()
		c.report.Abandoned(&j.Message, crashed)
	}
	c.release()
	c.control.republishing.Add(-int64(len(c.batch.afterAcks)))
	c.batch.reset()
	c.link.Close()
}
