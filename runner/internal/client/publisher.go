package client

import (
	"context"
	"math/rand/v2"
	"runtime"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/meter"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/pace"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	// CatchUp is how long after the end a publisher may go on sending what was due before it.
	CatchUp = time.Second
	// burst is the most that is sent before consumers get a turn on the thread, with
	// each message counted as its body and messageWeight.
	burst         = 256 << 10
	messageWeight = 3 << 10
	// A publisher at max waits until one part in refillShare of its window is free, while the broker works on the rest.
	refillShare = 8
)

// writeSpacing keeps a publisher from writing at every confirm that wakes it. It is well within the millisecond by
// which timers are late anyway; at 0.5 ms it would begin to show in the median latency.
const writeSpacing = 300 * time.Microsecond

// backlogWait is how often a publisher that waits for room looks again.
const backlogWait = time.Millisecond

// publisher is one connection that sends its share of a source's schedule.
type publisher struct {
	*observe.Source
	control *control
	report  *observe.Reporter
	pacer   *pace.Pacer
	out     *link.Outbox[firstPublish]
	timer   await.Timer

	exchange    string
	expirations []string
	*envelope.Writer

	nextWrite time.Duration
	finished  bool // it sends no more
}

type firstPublish struct {
	number int64
	at     time.Duration
}

func (c *control) newPublisher(s *observe.Source, member int) *publisher {
	first, stride := int64(member)*c.Ledger.Shards+c.Ledger.Shard, int64(s.Count)*c.Ledger.Shards
	var chance *rand.Rand
	if s.Poisson {
		chance = rand.New(rand.NewPCG(uint64(s.Seed), uint64(first)))
	}
	p := &publisher{
		Source: s, control: c, report: c.NewReporter(nil), Writer: c.NewWriter(s),
		pacer: pace.NewPacer(s.Schedule, first, stride, chance), exchange: c.Names.Exchange(s.To.Exchange),
	}
	for _, expiration := range s.Expiration {
		p.expirations = append(p.expirations, milliseconds(expiration))
	}
	return p
}

func (p *publisher) connect(ctx context.Context) (err error) {
	p.out, err = link.OpenOutbox[firstPublish](ctx, p.control.dialerOf(p.Name), "publisher "+p.Name, func(r *amqp.Return) {
		if m, ok := p.control.markerOf(r); ok {
			p.report.PublishReturned(p.Source, m)
		}
	})
	return err
}

// serve publishes until all is sent and answered, or the connection fails.
func (p *publisher) serve(ctx context.Context) error {
	defer func() {
		p.timer.Release()
		p.out.Close()
		p.collectAnswers()
	}()
	for {
		p.collectAnswers()
		wake, err := p.sendDue()
		if err != nil {
			return err
		}
		if p.finished && p.out.Unconfirmed.Size == 0 {
			return nil
		}
		var due <-chan time.Time
		if wake != await.Never {
			slack := await.Never // in a stream of writes, the next confirm comes soon enough
			if !p.Max && wake > p.nextWrite {
				slack = 0
			}
			due = p.timer.At(p.control.Start.Add(wake), slack)
		}
		stopped := p.control.StopSending
		if p.finished {
			stopped = nil
		}
		select {
		case <-due:
			if !p.Max {
				wake = p.pacer.Due
			}
			p.report.Notes.Note(meter.PacerLag, wake, p.control.Now())
		case <-p.out.Answered():
		case <-stopped:
		case reason := <-p.out.Closed:
			return link.CloseError(reason)
		case <-ctx.Done():
			return nil
		}
	}
}

// sendDue sends all that is due and may be in flight, and returns when to come back.
func (p *publisher) sendDue() (wake time.Duration, err error) {
	for sent := 0; ; sent += messageWeight + len(p.Message.Body) {
		if sent >= burst {
			if err := p.out.Wire.Flush(); err != nil {
				return await.Never, err
			}
			runtime.Gosched()
			p.collectAnswers()
			sent = 0
		}
		now := p.control.Now()
		due := p.pacer.Due
		if p.Max {
			due = now
		}
		switch {
		case p.finished, due >= p.End, p.Messages > 0 && p.pacer.Number >= p.Messages, now-CatchUp > p.End, await.IsClosed(p.control.StopSending):
			p.finish()
			return await.Never, p.out.Wire.Flush()
		case p.out.Unconfirmed.Size >= p.InFlight:
			return await.Never, p.out.Wire.Flush()
		case due > now:
			if sent > 0 && !p.out.Wire.Unbatched {
				p.nextWrite = now + writeSpacing
			}
			return max(due, p.nextWrite), p.out.Wire.Flush()
		case now < p.nextWrite:
			return p.nextWrite, nil
		case sent == 0 && p.Max && p.out.Unconfirmed.Size > p.InFlight-p.InFlight/refillShare:
			return await.Never, nil
		case p.Max && p.control.Backlog.Full(now):
			return now + backlogWait, p.out.Wire.Flush()
		}
		if err := p.send(due, now); err != nil {
			return await.Never, err
		}
	}
}

func (p *publisher) send(due, now time.Duration) error {
	number, turn, expiration := p.pacer.Number, p.control.TurnOf(p.pacer.Number), time.Duration(observe.NoExpiration)
	p.pacer.Advance()
	size := p.Size[turn%int64(len(p.Size))]
	if len(p.Expiration) > 0 {
		i := turn % int64(len(p.Expiration))
		expiration, p.Message.Expiration = p.Expiration[i], p.expirations[i]
	}
	if len(p.Priority) > 0 {
		p.Message.Priority = p.Priority[turn%int64(len(p.Priority))]
	}
	p.Write(p.report.Published(p.Source, number, size, expiration, due, now), size)
	err := p.out.Publish(p.exchange, p.To.Key, &p.Message, nil, firstPublish{number, now})
	if err != nil {
		p.report.Answered(p.Source, number, ledger.Unanswered, now, now)
	}
	return err
}

func (p *publisher) collectAnswers() {
	now := p.control.Now()
	for {
		publish, a, ok := p.out.Next()
		if !ok {
			return
		}
		if p.report.Answered(p.Source, publish.number, a, publish.at, now); a != ledger.Unanswered {
			p.control.LastConfirm.Store(int64(now))
		}
	}
}

// finish tells the run that this publisher sends no more.
func (p *publisher) finish() {
	if !p.finished {
		p.finished = true
		p.control.Sending.Add(-1)
		await.Signal(p.control.PublisherDone)
	}
}
