package runner

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/scenarios"
)

const (
	// catchUp is how long after the end a publisher may go on sending what was due before it.
	catchUp = time.Second
	// burst is the most that is sent before consumers get a turn on the thread, with
	// each message counted as its body and messageWeight.
	burst         = 256 << 10
	messageWeight = 3 << 10
)

// backlogWait is how often a publisher that waits for room looks again.
const backlogWait = time.Millisecond

// publisher is one connection that sends its share of a source's schedule.
type publisher struct {
	*source
	control *control
	report  *reporter
	pacer   *pacer
	out     *outbox[firstPublish]
	timer   *time.Timer

	exchange    string
	expirations []string
	message     amqp.Publishing
	body        []byte

	finished bool // it sends no more
}

type firstPublish struct {
	number int64
	at     time.Duration
}

func (c *control) newPublisher(s *source, member int) *publisher {
	first, stride := int64(member)*c.ledger.shards+c.ledger.shard, int64(s.Count)*c.ledger.shards
	var chance *rand.Rand
	if s.Poisson {
		chance = rand.New(rand.NewPCG(uint64(s.seed), uint64(first)))
	}
	p := &publisher{
		source: s, control: c, report: c.newReporter(nil), body: make([]byte, slices.Max(s.Size)),
		pacer: newPacer(s.schedule, first, stride, chance), timer: time.NewTimer(never), exchange: c.names.exchange(s.To.Exchange),
	}
	copy(p.body[scenarios.HeaderSize:], s.Body)
	for _, expiration := range s.Expiration {
		p.expirations = append(p.expirations, milliseconds(expiration))
	}
	if s.Persistent {
		p.message.DeliveryMode = amqp.Persistent
	}
	if len(s.Headers) > 0 {
		p.message.Headers = amqp.Table(s.Headers)
	}
	return p
}

func (p *publisher) connect(ctx context.Context) (err error) {
	p.out, err = openOutbox[firstPublish](ctx, p.control.dialerOf(p.Name), "publisher "+p.Name, func(r *amqp.Return) {
		if m, ok := readMarker(r.Body); ok {
			p.report.publishReturned(p.source, m)
		}
	})
	return err
}

// serve publishes until all is sent and answered, or the connection fails.
func (p *publisher) serve(ctx context.Context) error {
	defer func() {
		p.out.close()
		p.collectAnswers()
	}()
	for {
		p.collectAnswers()
		wake, err := p.sendDue()
		if err != nil {
			return err
		}
		if p.finished && p.out.unconfirmed.size == 0 {
			return nil
		}
		var due <-chan time.Time
		if wake != never {
			p.timer.Reset(wake - p.control.now())
			due = p.timer.C
		}
		stopped := p.control.stopSending
		if p.finished {
			stopped = nil
		}
		select {
		case <-due:
			p.report.notes.note(pacerTiming, wake, p.control.now())
		case <-p.out.answered():
		case <-stopped:
		case reason := <-p.out.closed:
			return closeError(reason)
		case <-ctx.Done():
			return nil
		}
	}
}

// sendDue sends all that is due and may be in flight, and returns when to come back.
func (p *publisher) sendDue() (wake time.Duration, err error) {
	for sent := 0; ; sent += messageWeight + len(p.message.Body) {
		if sent >= burst {
			if err := p.out.wire.flush(); err != nil {
				return never, err
			}
			runtime.Gosched()
			p.collectAnswers()
			sent = 0
		}
		now := p.control.now()
		due := p.pacer.due
		if p.Max {
			due = now
		}
		switch {
		case p.finished, due >= p.end, p.Messages > 0 && p.pacer.number >= p.Messages, now-catchUp > p.end, isClosed(p.control.stopSending):
			p.finish()
			return never, p.out.wire.flush()
		case p.out.unconfirmed.size >= p.InFlight:
			return never, p.out.wire.flush()
		case due > now:
			return due, p.out.wire.flush()
		case p.Max && p.control.backlog.full(now):
			return now + backlogWait, p.out.wire.flush()
		}
		if err := p.send(due, now); err != nil {
			return never, err
		}
	}
}

func (p *publisher) send(due, now time.Duration) error {
	number, turn, expiration := p.pacer.number, p.control.turnOf(p.pacer.number), time.Duration(noExpiration)
	p.pacer.advance()
	p.message.Body = p.body[:p.Size[turn%int64(len(p.Size))]]
	if len(p.Expiration) > 0 {
		i := turn % int64(len(p.Expiration))
		expiration, p.message.Expiration = p.Expiration[i], p.expirations[i]
	}
	if len(p.Priority) > 0 {
		p.message.Priority = p.Priority[turn%int64(len(p.Priority))]
	}
	p.report.published(p.source, number, len(p.message.Body), expiration, due, now).write(p.body)
	err := p.out.publish(p.exchange, p.To.Key, &p.message, firstPublish{number, now})
	if err != nil {
		p.report.answered(p.source, number, unanswered, now, now)
	}
	return err
}

func (p *publisher) collectAnswers() {
	now := p.control.now()
	for {
		publish, a, ok := p.out.next()
		if !ok {
			return
		}
		if p.report.answered(p.source, publish.number, a, publish.at, now); a != unanswered {
			p.control.lastConfirm.Store(int64(now))
		}
	}
}

// finish tells the run that this publisher sends no more.
func (p *publisher) finish() {
	if !p.finished {
		p.finished = true
		p.control.sending.Add(-1)
		signal(p.control.publisherDone)
	}
}
