package client

import (
	"cmp"
	"slices"

	"dlxbench/runner/internal/field"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/observe"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/scenarios"
)

// republish is a failed delivery on its way out again.
type republish struct {
	observe.Move
	tag     uint64
	step    *scenarios.Step
	message *outgoing // nil once sent
}

type outgoing struct {
	amqp.Publishing
	headers field.Draft
}

// republish sends a job on, with count as the application's own count of its failures.
func (c *consumer) republish(j *job, step *scenarios.Step, next observe.Move, count int64) error {
	r := republish{Move: next, tag: j.tag, step: step}
	c.outgoing.Publishing = *j.forwarded
	c.draftHeaders(j, step, count)
	r.Round = c.control.Remark(ledger.Marker{ID: j.ID, Scheduled: j.Scheduled, Stripped: j.Stripped || step.DropHeaders, Round: uint8(j.Attempt)}, c.outgoing.Body, &c.outgoing.headers)
	if step.Expiration != nil {
		r.Expiration = j.Draws().Expiration(step, j.Attempt)
		c.outgoing.Expiration = milliseconds(r.Expiration)
	}
	if step.AckFirst {
		r.message = &outgoing{c.outgoing.Publishing, slices.Clone(c.outgoing.headers)}
		c.batch.settle(j.tag, ack)
		c.batch.afterAcks = append(c.batch.afterAcks, r)
		c.control.republishing.Add(1)
		return nil
	}
	r.message = &c.outgoing
	c.batch.corked++
	return c.send(&r)
}

func (c *consumer) draftHeaders(j *job, step *scenarios.Step, count int64) {
	if c.outgoing.headers.Reset(j.headers); step.DropHeaders {
		c.outgoing.headers.Reset("")
	}
	if c.OnFailure.Counter == scenarios.CountHeader {
		c.outgoing.headers.SetInteger(retriesHeader, count)
	}
}

func (c *consumer) send(r *republish) error {
	message := r.message
	r.message = nil
	if err := c.redeclare(r.step); err != nil {
		c.conclude(r, ledger.Unanswered)
		return err
	}
	c.report.Written(&r.Move, c.control.Now())
	if err := c.out.Publish(c.exchanges[r.step], r.step.To.Key, &message.Publishing, message.headers, *r); err != nil {
		c.conclude(r, ledger.Unanswered)
		return err
	}
	c.control.republishing.Add(1)
	return nil
}

// redeclare waits for the broker's answer, as applications do: a declare with no-wait does not renew x-expires.
func (c *consumer) redeclare(step *scenarios.Step) error {
	for _, spec := range c.redeclares[step] {
		if err := c.out.Within(link.CallTimeout, func() error { return cmp.Or(c.out.Wire.Flush(), spec.Declare(c.out.Channel)) }); err != nil {
			return c.out.Cause(err)
		}
	}
	return nil
}

func (c *consumer) collectAnswers() (err error) {
	for {
		r, a, ok := c.out.Next()
		if !ok {
			return err
		}
		c.control.republishing.Add(-1)
		c.conclude(&r, a)
		if a == ledger.Unanswered {
			err = c.out.Cause(amqp.ErrClosed)
		}
	}
}

// conclude settles the original. A returned republish is confirmed too, so the application acks it and never knows.
func (c *consumer) conclude(r *republish, a ledger.Answer) {
	switch c.report.Republished(&r.Move, a, r.step.AckFirst); {
	case r.step.AckFirst:
	case a == ledger.Confirmed:
		c.batch.settle(r.tag, ack)
	default:
		c.batch.settle(r.tag, nackRequeue)
	}
}

func (c *consumer) closeOutbox() {
	if c.out != nil {
		c.out.Close()
		_ = c.collectAnswers() // it only says that the outbox is closed
		c.out = nil
	}
}
