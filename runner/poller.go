package runner

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/scenarios"
)

const (
	// pollLead is how long before each sample the depths are read.
	pollLead = 30 * time.Millisecond
	// pollsPerTick keeps the polling of many queues from becoming a load of its own.
	pollsPerTick = 100
)

// inspect asks for a queue's ready messages and consumers, or learns that there is no such queue.
func inspect(l *link, name string) (state amqp.Queue, exists bool, err error) {
	err = l.within(callTimeout, func() (err error) {
		state, err = l.QueueDeclarePassive(name, false, false, false, false, nil)
		exists = err == nil
		refusal, refused := errors.AsType[*amqp.Error](err)
		switch {
		case !refused || refusal.Code != amqp.NotFound:
			return err
		case strings.HasPrefix(refusal.Reason, "NOT_FOUND - no queue"):
			return l.reopen()
		default:
			return cmp.Or(l.reopen(), errQueueDown)
		}
	})
	return state, exists, err
}

// errQueueDown is the other "not found": the queue exists, and its node or process does not answer.
var errQueueDown = errors.New("a queue's node is down")

// poller is the client that reads queue depths. Its answers also show that the broker is alive.
type poller struct {
	run  *run
	link *link
	next int
}

func (p *poller) connect(ctx context.Context) (err error) {
	p.link, err = p.run.dialer.dial(ctx, "depths")
	return err
}

func (p *poller) serve(context.Context) error {
	defer p.link.close()
	r := p.run
	for {
		select {
		case <-time.After(tick - (r.now()+pollLead)%tick):
		case <-r.stopPolling:
			return p.pollAll()
		}
		if err := p.pollSome(); err != nil {
			for _, q := range r.polled {
				q.mu.Lock()
				q.depths.known = false
				q.mu.Unlock()
			}
			return err
		}
	}
}

func ignoring(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

func (p *poller) pollSome() error {
	r := p.run
	if len(r.polled) == 0 {
		if _, _, err := inspect(p.link, r.names.queue(sinkName)); err != nil {
			return err
		}
		r.lastContact.Store(int64(r.now()))
		r.pollRounds.Add(1)
	}
	if r.backlog.sinkBusy(r.now()) {
		if err := ignoring(r.inspectSpill(p.link), errQueueDown); err != nil {
			return err
		}
	}
	limit := pollsPerTick
	if isClosed(r.stopSending) {
		limit = len(r.polled) // the load is over, and the drain waits for whole rounds
	}
	for range min(limit, len(r.polled)-p.next) {
		q := r.polled[p.next]
		if p.next++; p.next == len(r.polled) {
			p.next = 0
			defer r.pollRounds.Add(1)
		}
		if err := p.poll(q); err != nil {
			return err
		}
	}
	return nil
}

// pollAll takes the final depths.
func (p *poller) pollAll() error {
	defer signal(p.run.finalDepths)
	for _, q := range p.run.polled {
		if err := p.poll(q); err != nil {
			return nil // the census will count what this could not
		}
		q.mu.Lock()
		q.depths.final = q.depths.known
		q.mu.Unlock()
	}
	return nil
}

func (p *poller) poll(q *queue) error {
	asked := p.run.now()
	state, exists, err := inspect(p.link, q.spec.name)
	q.mu.Lock()
	defer q.mu.Unlock()
	// A quorum queue with no leader answers that it has no messages and no consumers.
	leaderless := q.Type == scenarios.Quorum && state.Messages == 0 && state.Consumers == 0 && q.subscribers.Load() > 0
	if q.depths.known = err == nil && !leaderless; !q.depths.known {
		return ignoring(err, errQueueDown)
	}
	now := p.run.now()
	p.run.lastContact.Store(int64(now))
	q.gone = !exists
	p.run.noteDepth(q, int64(state.Messages), (asked+now)/2)
	return nil
}

// noteDepth needs the queue's lock.
func (r *run) noteDepth(q *queue, ready int64, at time.Duration) {
	q.depths.known, q.depths.readAt = true, r.now()
	q.depths.add(ready, q.held.Load())
	full := q.MaxLength != nil && ready >= *q.MaxLength || q.MaxBytes != nil && (ready+1)*int64(r.largestBody) > *q.MaxBytes
	q.depths.trend.add(at.Seconds(), float64(q.depths.depth), at >= q.place.Chain && !isClosed(r.stopSending), full)
	if len(r.topology.Consumers(q.Name)) > 0 {
		q.queueing.Store(int64(q.depths.headAge(at, q.arrived.Load())))
	}
}

// inspectSpill learns whether a policy's limit has discarded anything from the sink.
func (r *run) inspectSpill(l *link) error {
	state, _, err := inspect(l, r.names.queue(spillName))
	if state.Messages > 0 {
		r.sinkLimited.Store(true)
		r.sinkMissed.Store(true)
	}
	return err
}

func (q *queue) isGone() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.gone
}

func (q *queue) markGone() {
	q.mu.Lock()
	q.gone = true
	q.mu.Unlock()
}
