package service

import (
	"bytes"
	"sync"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/fifo"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/meter"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/proxy"
	"dlxbench/scenarios"
)

const (
	// ackDoubt is how long after an ack its message may still be at work, or about to be republished.
	ackDoubt = time.Second
	// mostGaps is the number of attempts up to which the time between them is kept.
	mostGaps = 32
)

// tracker follows every message through one service, from its frames, its calls of the dependency and its output.
type tracker struct {
	*scenarios.Service
	learner *learner
	prefix  string

	mu            sync.Mutex
	reader        envelope.Reader
	report        *observe.Reporter // nil until the load begins
	pending       *observe.Reporter
	nacks         bool            // it has requeued by basic.nack
	subscriptions int             // to its queue, of all its instances
	frozen        bool            // the run is over, and nothing more may pass
	subscribed    map[string]bool // the queues that it has taken from
	takers        map[string]int
	outlets       map[string]*outlet

	visits     map[proxy.Token]*visit
	justAcked  fifo.Ring[*visit]
	unproven   map[*visit]bool // acked, and so far neither proved nor sent on
	failedAt   map[ledger.ID]time.Duration
	kills      map[ledger.ID]int64
	casualties []casualty
	points     crashPoints

	totals              result.Service
	proofs, progress    int64
	republishing        int
	loopedAt, loopRound time.Duration
	lastFirstAttempt    time.Duration
}

func newTracker(spec *scenarios.Service, l *learner, prefix string) *tracker {
	return &tracker{
		Service: spec, learner: l, prefix: prefix, subscribed: map[string]bool{}, takers: map[string]int{}, visits: map[proxy.Token]*visit{},
		unproven: map[*visit]bool{}, failedAt: map[ledger.ID]time.Duration{}, kills: map[ledger.ID]int64{},
		outlets: map[string]*outlet{}, totals: result.Service{Name: spec.Name, Done: string(spec.Done.By)},
	}
}

// deaf tells whether what an instance still sends must not count: the run is over, or a crash point has ended it.
func (t *tracker) deaf(in *instance) bool { return t.frozen || in != nil && in.struck }

func (t *tracker) delivered(in *instance, m *proxy.Message, queue string, autoAck bool) (proxy.Receipt, proxy.Verdict) {
	if len(m.Tokens) == 0 {
		return nil, proxy.Pass
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.report == nil {
		return nil, proxy.Pass
	}
	now := t.report.Now()
	marker, ours := t.report.Tokens.Marker(string(m.Tokens[0][:]))
	if !ours {
		return nil, proxy.Pass
	}
	v := &visit{tracker: t, token: m.Tokens[0], to: in, persistent: m.Persistent}
	var known bool
	if v.taker, known = t.takers[queue]; !known {
		v.taker = t.learner.taker(t.Service, queue)
		t.takers[queue] = v.taker
	}
	if v.queue = t.report.Queue(queue); v.queue == nil {
		return nil, proxy.Pass // a direct reply
	}
	d := observe.Delivery{Marker: marker, Key: m.Key, Expiration: m.Expiration, Redelivered: m.Redelivered}
	t.reader.ReadHeaders(&d, m.Exchange, m.Headers())
	if t.frozen {
		t.report.Counted(&d, v.queue)
		return nil, proxy.CutBefore
	}
	if v.Message, ours = t.report.Delivered(&d, v.queue, now); !ours {
		v.queue.Held.Add(-1)
		return nil, proxy.Pass
	}
	t.begin(v)
	verdict := proxy.Pass
	if v.follow(m, autoAck); v.strikes(scenarios.AfterDelivery, "") {
		verdict = proxy.CutAfter
	}
	if autoAck {
		v.queue.Held.Add(-1)
		v.ack(now)
	}
	return v, verdict
}

// begin lists a visit behind those of the same message that the service has still to answer.
func (t *tracker) begin(v *visit) {
	for first := t.visits[v.token]; first != nil && first.settled && (first.tried || first.life != first.to.life); first = t.visits[v.token] {
		delete(t.unproven, first)
		first.end()
	}
	v.life = v.to.life
	last := t.visits[v.token]
	if last == nil {
		t.visits[v.token] = v
		return
	}
	for last.twin != nil {
		last = last.twin
	}
	last.twin = v
}

// visitOf is the delivery that the service is working on: the oldest that it has not finished with. It is nil for a token that is not ours.
func (t *tracker) visitOf(token proxy.Token) *visit {
	first := t.visits[token]
	for v := first; v != nil; v = v.twin {
		if !v.proven && !v.sentOn {
			return v
		}
	}
	if first != nil || t.report == nil {
		return first
	}
	marker, ours := t.report.Tokens.Marker(string(token[:]))
	v := &visit{tracker: t, token: token, story: t.points.stories[token], settled: true, over: true, tried: true, taker: t.learner.taker(t.Service, t.Queue), queue: t.report.Queue(t.Queue)}
	if ours {
		v.Message, ours = t.report.Recall(marker)
	}
	if !ours {
		return nil
	}
	// Its last visit was finished with, or else its connection has gone while the work goes on.
	v.proven, v.succeeded = v.Processed(), v.Processed()
	return v
}

// logged takes a line of the service's output.
func (t *tracker) logged(line []byte) {
	if t.Done.By != scenarios.ByLog || !bytes.Contains(line, []byte(t.Done.Text)) {
		return
	}
	tokens := proxy.FindTokens(nil, line, t.prefix)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, token := range tokens {
		if v := t.visitOf(token); v != nil && !t.frozen {
			v.tell("the service logs it as done")
			v.prove(t.report.Now())
		}
	}
}

// age concludes the visits that were acked before a time.
func (t *tracker) age(before time.Duration) {
	for t.justAcked.Size > 0 && (*t.justAcked.First()).ackedAt < before {
		if v := t.justAcked.Pop(); v.proven || v.parking != nil || v.aside == asUnclear {
			v.end()
		}
	}
}

// died takes the end of an instance's process, which was orderly if it was asked to stop and did.
func (t *tracker) died(in *instance, orderly bool) {
	if t.report == nil || t.frozen {
		return
	}
	since := t.report.Now() - ackDoubt
	for i := range t.justAcked.Size {
		if v := *t.justAcked.At(i); v.to == in && v.ackedAt >= since && v.onlyAcked() && !v.duplicate && !orderly {
			v.disprove()
			v.InDoubt()
			v.end()
			t.totals.AckedAtCrash++
		}
	}
	for v := range t.unproven {
		if v.to != in || v.parking != nil || v.failed && v.ackedAt < since && v.failedAt[v.ID] < since {
			continue
		}
		delete(t.unproven, v)
		v.end()
		t.casualties = append(t.casualties, casualty{v, in.stopping})
	}
}

// casualty is a message that was acked and still at work when its process ended.
type casualty struct {
	*visit
	atStop bool
}

func (t *tracker) noteGap(afterAttempt int64, gap time.Duration) {
	if afterAttempt < 1 || afterAttempt > mostGaps {
		return
	}
	for int64(len(t.totals.RetryGaps)) < afterAttempt {
		t.totals.RetryGaps = append(t.totals.RetryGaps, result.RetryGap{})
	}
	g, seconds := &t.totals.RetryGaps[afterAttempt-1], meter.Seconds(gap)
	if g.Count++; g.Count == 1 {
		g.Min = seconds
	}
	g.Min, g.Max, g.Mean = min(g.Min, seconds), max(g.Max, seconds), g.Mean+(seconds-g.Mean)/float64(g.Count)
}
