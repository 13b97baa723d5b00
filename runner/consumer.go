package runner

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// consumerTag is the same for all, since each consumer has its own channel.
const consumerTag = "dlxbench"

// stampProbe is how many deliveries share one timing of our own delay. It is prime, so as to fall anywhere in a batch.
const stampProbe = 7

const noCrash = 0

var errCancelled = errors.New("the broker cancelled the consumer")

// consumer is one connection and one handler. Its loop never sleeps: work is a time
// on a running schedule, so that arrivals are stamped while the handler is busy.
type consumer struct {
	*consumerGroup
	control *control
	report  *reporter
	spec    queueSpec
	wake    chan struct{} // signalled when the run's mode changes
	timer   *time.Timer
	// crashBy is the time by which a fault wants it crashed, or noCrash.
	crashBy atomic.Int64
	serving atomic.Bool

	link      *link
	inbox     <-chan amqp.Delivery
	out       *outbox[republish] // nil unless a step republishes
	jobs      ring[job]
	busyUntil time.Duration // when the handler finished its last attempt
	batch     batch

	// Reused for every republish, since the client has encoded them when it returns.
	outgoing   amqp.Publishing
	ownHeaders amqp.Table
}

// job is a delivery that waits for the handler.
type job struct {
	seenMessage
	tag         uint64
	readyAt     time.Duration
	holds       int64
	busy        bool // counted in its group's busy
	redelivered bool
	priority    uint8
	persistence uint8
	headers     amqp.Table
	body        []byte // kept only to republish
}

func (c *consumer) connect(ctx context.Context) (err error) {
	for c.downs.Load() > 0 && ctx.Err() == nil {
		select {
		case <-c.wake:
		case <-ctx.Done():
		}
	}
	c.crashBy.Store(noCrash)
	d := c.control.dialerOf(c.Name)
	d.timesArrivals = true
	if c.link, err = d.dial(ctx, "consumer "+c.Name); err != nil {
		return err
	}
	err = c.link.within(callTimeout, c.subscribe)
	if err == nil && c.republishes && c.control.mode() == working {
		// A connection of its own, because an alarm blocks every connection that publishes.
		c.out, err = openOutbox[republish](ctx, c.control.dialerOf(c.Name), "republisher "+c.Name, c.control.returnedRepublish)
	}
	if err != nil {
		c.link.close()
	}
	return err
}

func (c *consumer) subscribe() (err error) {
	// As applications do, it declares a queue that goes with its connection or its node.
	if q := c.queue; q.Exclusive || q.AutoDelete || !q.Durable {
		if err := declareQueue(c.link.Channel, c.spec); err != nil {
			return err
		}
	}
	if q := c.queue; !q.polled() && q.arrived.Load() > 0 && q.subscribers.Load() == 0 {
		state, err := c.link.QueueDeclarePassive(c.spec.name, false, false, false, false, nil)
		if err != nil {
			return err
		}
		c.control.resubscribed(q, int64(state.Messages+state.Consumers*c.Prefetch))
	}
	if err := c.link.Qos(c.Prefetch, 0, false); err != nil {
		return err
	}
	c.inbox, err = c.link.Consume(c.spec.name, consumerTag, c.AutoAck, false, false, false, nil)
	return err
}

// serve handles deliveries until the run lets it leave, or the connection ends.
func (c *consumer) serve(context.Context) (err error) {
	c.queue.subscribers.Add(1)
	defer c.queue.subscribers.Add(-1)
	c.serving.Store(true)
	defer c.serving.Store(false)
	defer func() { c.disconnect(errors.Is(err, errCrash)) }()
	for err == nil {
		if c.control.mode() == counting {
			return c.serveCensus()
		}
		err = c.turn()
	}
	return err
}

// turn takes one event, and sends what has piled up once nothing more is at hand.
func (c *consumer) turn() error {
	if c.batch.size() > 0 {
		if c.batch.size() < c.batchLimit() {
			if took, err := c.takeAtHand(); took {
				return err
			}
		}
		if err := c.flush(); err != nil {
			return err
		}
	}
	wake := never
	if c.canWork() {
		wake = c.finishTime(c.jobs.first())
	}
	if crashBy := time.Duration(c.crashBy.Load()); crashBy != noCrash {
		if crashBy <= c.control.now() {
			return errCrash
		}
		wake = min(wake, crashBy)
	}
	var workDone <-chan time.Time
	if wake != never {
		c.timer.Reset(wake - c.control.now())
		workDone = c.timer.C
	}
	select {
	case d, open := <-c.inbox:
		return c.receive(&d, open)
	case <-workDone:
		return c.work(c.control.now())
	case <-c.out.answered():
		return c.collectAnswers()
	case <-c.wake:
		return nil
	}
}

// takeAtHand receives a delivery if one has already reached this process.
func (c *consumer) takeAtHand() (took bool, err error) {
	wire := c.link.wire
	for yielded := false; ; {
		select {
		case d, open := <-c.inbox:
			return true, c.receive(&d, open)
		default:
		}
		switch {
		case !wire.awaiting.Load():
			// The client is still parsing: it will deliver, or run dry.
			select {
			case d, open := <-c.inbox:
				return true, c.receive(&d, open)
			case <-wire.drained:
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
		return c.link.cause(errCancelled)
	}
	now := c.control.now()
	if d.DeliveryTag%stampProbe == 1 {
		if at, known := c.link.wire.arrivals.readAt(d.DeliveryTag); known {
			c.report.notes.note(stampTiming, at.Sub(c.control.start), now)
		}
	}
	m, ours := c.report.delivered(c.control.read(d, new(delivery)), now)
	if !ours {
		c.batch.settle(d.DeliveryTag, ack)
		return nil
	}
	j := job{seenMessage: m, tag: d.DeliveryTag, readyAt: now, redelivered: d.Redelivered, priority: d.Priority, persistence: d.DeliveryMode, headers: d.Headers}
	if c.republishes {
		j.body = d.Body
	}
	if !c.loopsPoison || !d.Redelivered || !m.draws().Poison(c.Fail.Poison) {
		c.progress.Add(1)
		if j.busy = c.loopsPoison; j.busy {
			c.busy.Add(1)
		}
	}
	c.jobs.push(j)
	return c.work(now)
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
	return census.collect(c.control.leave, func(d *amqp.Delivery) { c.report.counted(c.control.read(d, new(delivery)), c.queue) })
}

func (c *consumer) handOver() {
	for c.jobs.size > 0 {
		j := c.takeJob()
		c.report.found(&j.seenMessage, c.queue, false)
		c.batch.settle(j.tag, ack)
	}
}

func (c *consumer) takeJob() job {
	j := c.jobs.pop()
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
		c.link.cut()
		if c.out != nil {
			c.out.cut()
		}
	}
	c.closeOutbox()
	for c.jobs.size > 0 && (crashed || !c.AutoAck) {
		j := c.takeJob()
		c.report.abandoned(&j.seenMessage, crashed)
	}
	c.report.released(len(c.batch.settlements))
	c.control.republishing.Add(-int64(len(c.batch.afterAcks)))
	c.batch.reset()
	c.link.close()
}
