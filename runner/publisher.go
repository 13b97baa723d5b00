package runner

import (
	"context"
	"math"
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

// publisher is one connection that sends its share of a source's schedule.
type publisher struct {
	run *run
	*source
	pacer   *pacer
	out     *outbox[firstPublish]
	notes   *notebook
	message amqp.Publishing
	body    []byte
	timer   *time.Timer

	finished bool // it sends no more
}

type firstPublish struct {
	number int64
	at     time.Duration
}

func (r *run) newPublisher(s *source, member int) *publisher {
	first, stride := int64(member)*r.ledger.shards+r.ledger.shard, int64(s.Count)*r.ledger.shards
	var chance *rand.Rand
	if s.Poisson {
		chance = rand.New(rand.NewPCG(s.luck, uint64(first)))
	}
	p := &publisher{
		run: r, source: s, notes: r.meters.newNotebook(), body: make([]byte, slices.Max(s.Size)),
		pacer: newPacer(s.schedule, first, stride, chance), timer: time.NewTimer(never),
	}
	copy(p.body[scenarios.HeaderSize:], s.Body)
	if s.Persistent {
		p.message.DeliveryMode = amqp.Persistent
	}
	if len(s.Headers) > 0 {
		p.message.Headers = amqp.Table(s.Headers)
	}
	return p
}

func (p *publisher) connect(ctx context.Context) (err error) {
	p.out, err = openOutbox[firstPublish](ctx, p.run.dialerOf(p.Name), "publisher "+p.Name, func(r *amqp.Return) {
		if header, ok := readPreamble(r.Body); ok {
			p.flow.returned.Add(1)
			p.markCopies(header.id.number(), returned, "return", p.run.now())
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
			p.timer.Reset(wake - p.run.now())
			due = p.timer.C
		}
		stopped := p.run.stopSending
		if p.finished {
			stopped = nil
		}
		select {
		case <-due:
			p.run.note(p.notes, pacerTiming, wake, p.run.now())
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
		now := p.run.now()
		due := p.pacer.due
		if p.Max {
			due = now
		}
		switch {
		case p.finished, due >= p.end, p.Messages > 0 && p.pacer.number >= p.Messages, now-catchUp > p.end, isClosed(p.run.stopSending):
			p.finish()
			return never, p.out.wire.flush()
		case p.out.unconfirmed.size >= p.InFlight:
			return never, p.out.wire.flush()
		case due > now:
			return due, p.out.wire.flush()
		case p.Max && p.run.backlog.full(now):
			return now + backlogWait, p.out.wire.flush()
		}
		if err := p.send(due, now); err != nil {
			return never, err
		}
	}
}

func (p *publisher) send(due, now time.Duration) error {
	number := p.pacer.number
	p.pacer.advance()
	id := newID(p.index, 0, number)
	header := preamble{id: id, scheduled: due}
	if p.copies > 1 {
		header.id = id.withCopy(anyCopy)
	}
	header.write(p.body)
	turn := number / p.run.ledger.shards // so that every shard goes through all of a list
	p.message.Body = p.body[:p.Size[turn%int64(len(p.Size))]]
	since := stamp{flow: p.flow, at: now, expiration: noExpiration}
	if len(p.Expiration) > 0 {
		i := turn % int64(len(p.Expiration))
		since.expiration, p.message.Expiration = p.Expiration[i], p.expirations[i]
	}
	if len(p.Priority) > 0 {
		p.message.Priority = p.Priority[turn%int64(len(p.Priority))]
	}
	p.run.backlog.bytes.Add(int64(p.copies * len(p.message.Body)))
	for i := range p.copies {
		p.run.move(id.withCopy(i), p.run.ledger.open(id.withCopy(i)), p.flow)
		if t := p.run.tracer; t != nil {
			t.note(p.notes, event{at: now, name: "publish", id: id.withCopy(i), key: `,"scheduled":`, time: due})
		}
		p.run.startWait(p.notes, id.withCopy(i), since)
	}
	if !p.Max {
		p.run.note(p.notes, lagTiming, due, now)
	}
	p.lastSent.Store(int64(now))
	p.sent.Add(1)
	p.flow.count.Add(1)
	p.bytes.Add(int64(len(p.message.Body)))
	if err := p.out.publish(p.exchange, p.To.Key, &p.message, firstPublish{number, now}); err != nil {
		return err
	}
	p.unconfirmed.Add(1)
	return nil
}

func (p *publisher) collectAnswers() {
	now := p.run.now()
	for {
		publish, answer, ok := p.out.next()
		if !ok {
			return
		}
		p.unconfirmed.Add(-1)
		switch answer {
		case confirmed:
			p.markCopies(publish.number, accepted, "confirm", now)
			p.run.note(p.notes, confirmTiming, publish.at, now)
			p.run.lastConfirm.Store(int64(now))
		case nacked:
			p.flow.nacked.Add(1)
			p.markCopies(publish.number, turnedDown, "nack", now)
			p.run.lastConfirm.Store(int64(now))
		case unanswered:
		}
	}
}

func (p *publisher) markCopies(number int64, facts entry, answer string, now time.Duration) {
	for i := range p.copies {
		id := newID(p.index, i, number)
		if c := p.run.ledger.cell(id); c != nil {
			// The other queues of a nacked publish have their copies.
			if facts == returned || facts == turnedDown && (p.copies == 1 || p.flow.targets[i].refuses()) {
				p.run.settle(id, c, facts)
			} else {
				c.mark(facts)
			}
			if t := p.run.tracer; t != nil {
				t.note(p.notes, event{at: now, name: answer, id: id})
			}
		}
	}
}

// finish tells the run that this publisher sends no more.
func (p *publisher) finish() {
	if !p.finished {
		p.finished = true
		p.run.sending.Add(-1)
		signal(p.run.publisherDone)
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// unsent is the number of this publisher's messages that were due before t and never left.
func (p *publisher) unsent(t time.Duration) int64 {
	if p.Max || p.pacer.due >= min(t, p.end) {
		return 0
	}
	return max(int64(math.Ceil((p.offered(t)-p.pacer.position)/float64(p.pacer.stride)-1e-6)), 0)
}

// mostUnsentTimed bounds the work on a schedule that was far out of reach; beyond it, one message stands for several.
const mostUnsentTimed = 100_000

// timeUnsent enters the messages that never left at their age, since their users would still be waiting.
func (p *publisher) timeUnsent(count int64) {
	for weight := count/mostUnsentTimed + 1; count > 0; count -= weight {
		for i := range p.flow.targets {
			p.run.timeUnfinished(newID(p.index, i, p.pacer.number), 0, p.pacer.due, min(weight, count))
		}
		p.pacer.skip(weight)
	}
}
