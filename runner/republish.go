package runner

import (
	"maps"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/scenarios"
)

// republish is a failed delivery on its way out again.
type republish struct {
	id   messageID
	cell *cell
	tag  uint64
	step *scenarios.Step
	stamp
	message *amqp.Publishing // nil once sent
}

func (c *consumer) republish(j *job, step *scenarios.Step, f *flow, attempt int64) error {
	r := republish{id: j.id, cell: j.cell, tag: j.tag, step: step, stamp: stamp{flow: f, expiration: noExpiration, round: uint8(attempt)}}
	preamble{j.id, j.scheduled, j.stripped || step.DropHeaders, r.round}.write(j.body)
	c.outgoing = amqp.Publishing{Body: j.body, DeliveryMode: j.persistence, Priority: j.priority, Headers: c.headersFor(j, step)}
	if step.Expiration != nil {
		r.expiration = time.Duration(float64(*step.Expiration) * (1 - step.Jitter*j.luck().draw(-attempt))).Round(time.Millisecond)
		c.outgoing.Expiration = milliseconds(r.expiration)
	}
	if step.AckFirst {
		r.message = new(c.outgoing)
		r.message.Headers = maps.Clone(r.message.Headers)
		c.batch.settle(j.tag, ack)
		c.batch.afterAcks = append(c.batch.afterAcks, r)
		c.run.republishing.Add(1)
		return nil
	}
	r.message = &c.outgoing
	c.batch.corked++
	return c.send(&r)
}

func (c *consumer) headersFor(j *job, step *scenarios.Step) amqp.Table {
	count := integer(j.headers[retriesHeader]) + j.holds + 1
	headers := j.headers
	if step.DropHeaders {
		headers = nil
	}
	if c.OnFailure.Counter == scenarios.CountHeader {
		if headers == nil {
			headers = c.ownHeaders
		}
		headers[retriesHeader] = count
	}
	return headers
}

func (c *consumer) send(r *republish) error {
	r.at = c.run.now()
	c.run.startWait(c.notes, r.id, r.stamp)
	message := r.message
	r.message = nil
	if err := c.out.publish(c.run.exchanges[r.step.To.Exchange], r.step.To.Key, message, *r); err != nil {
		c.conclude(r, unanswered)
		return err
	}
	c.run.republishing.Add(1)
	return nil
}

func (c *consumer) collectAnswers() (err error) {
	for {
		r, answer, ok := c.out.next()
		if !ok {
			return err
		}
		c.run.republishing.Add(-1)
		c.conclude(&r, answer)
		if answer == unanswered {
			err = c.out.cause(amqp.ErrClosed)
		}
	}
}

// conclude settles the original. A returned republish is confirmed too, so the application acks it and never knows.
func (c *consumer) conclude(r *republish, answer outcome) {
	if answer == nacked {
		r.flow.nacked.Add(1)
	}
	switch {
	case r.step.AckFirst && answer == unanswered && c.run.mode() != working:
		r.cell.mark(inDoubt)
	case r.step.AckFirst:
	case answer == confirmed:
		c.batch.settle(r.tag, ack)
	default:
		c.batch.settle(r.tag, nackRequeue)
	}
}

func (r *run) republishReturned(returned *amqp.Return) {
	header, _ := readPreamble(returned.Body)
	if cell := r.ledger.cell(header.id); cell != nil {
		r.flows.all()[cell.read().flow()].returned.Add(1)
		r.stamps.take(header.id)
	}
}

func (c *consumer) closeOutbox() {
	if c.out != nil {
		c.out.close()
		_ = c.collectAnswers() // it only says that the outbox is closed
		c.out = nil
	}
}
