package runner

import (
	"maps"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/scenarios"
)

// republish is a failed delivery on its way out again.
type republish struct {
	move
	tag     uint64
	step    *scenarios.Step
	message *amqp.Publishing // nil once sent
}

// republish sends a job on, with count as the application's own count of its failures.
func (c *consumer) republish(j *job, step *scenarios.Step, next move, count int64) error {
	r := republish{move: next, tag: j.tag, step: step}
	r.round = uint8(j.attempt)
	marker{id: j.id, scheduled: j.scheduled, stripped: j.stripped || step.DropHeaders, round: r.round}.write(j.body)
	c.outgoing = amqp.Publishing{Body: j.body, DeliveryMode: j.persistence, Priority: j.priority, Headers: c.headersFor(j, step, count)}
	if step.Expiration != nil {
		r.expiration = j.draws().Expiration(step, j.attempt)
		c.outgoing.Expiration = milliseconds(r.expiration)
	}
	if step.AckFirst {
		r.message = new(c.outgoing)
		r.message.Headers = maps.Clone(r.message.Headers)
		c.batch.settle(j.tag, ack)
		c.batch.afterAcks = append(c.batch.afterAcks, r)
		c.control.republishing.Add(1)
		return nil
	}
	r.message = &c.outgoing
	c.batch.corked++
	return c.send(&r)
}

func (c *consumer) headersFor(j *job, step *scenarios.Step, count int64) amqp.Table {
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
	c.report.written(&r.move, c.control.now())
	message := r.message
	r.message = nil
	if err := c.out.publish(c.control.exchanges[r.step.To.Exchange], r.step.To.Key, message, *r); err != nil {
		c.conclude(r, unanswered)
		return err
	}
	c.control.republishing.Add(1)
	return nil
}

func (c *consumer) collectAnswers() (err error) {
	for {
		r, a, ok := c.out.next()
		if !ok {
			return err
		}
		c.control.republishing.Add(-1)
		c.conclude(&r, a)
		if a == unanswered {
			err = c.out.cause(amqp.ErrClosed)
		}
	}
}

// conclude settles the original. A returned republish is confirmed too, so the application acks it and never knows.
func (c *consumer) conclude(r *republish, a answer) {
	switch c.report.republished(&r.move, a, r.step.AckFirst); {
	case r.step.AckFirst:
	case a == confirmed:
		c.batch.settle(r.tag, ack)
	default:
		c.batch.settle(r.tag, nackRequeue)
	}
}

func (c *consumer) closeOutbox() {
	if c.out != nil {
		c.out.close()
		_ = c.collectAnswers() // it only says that the outbox is closed
		c.out = nil
	}
}
