package runner

import (
	"context"
	"sync/atomic"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/client"
	"dlxbench/runner/internal/cost"
	"dlxbench/runner/internal/meter"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/usage"
)

// progress is what the run's own goroutine keeps from one sample to the next.
type progress struct {
	phase      result.Progress
	phaseBegan time.Time
	series     result.Series
	sweptAt    time.Duration
	sampledAt  time.Duration
	blocked    time.Duration // until then
	usage      usage.Run
	cost       *cost.Recording // nil without a meter
}

// tokenSweep is longer than a service takes to show that its ack was no success.
const tokenSweep = 10 * time.Second

// enter begins a phase that lasts for at most limit (0 if that is unknown).
func (r *run) enter(phase result.Phase, limit time.Duration) {
	r.progress.phase, r.progress.phaseBegan = result.Progress{Phase: phase, Limit: limit}, time.Now()
	r.report(nil)
}

// countingQueues shows how far a step over all the queues has come, for as long as it takes.
func (r *run) countingQueues(step func(done *atomic.Int64)) {
	var done atomic.Int64
	ctx, finished := context.WithCancel(context.Background())
	go func() {
		defer finished()
		step(&done)
	}()
	for total := int64(len(r.plan.Queues)); await.Sleep(ctx, observe.Tick); r.report(nil) {
		r.progress.phase.Done, r.progress.phase.Total = min(done.Load(), total), total // the run's private queues are no news
	}
}

// takeSample ends an interval, and shows it to whoever watches.
func (r *run) takeSample() {
	r.services.Tick()
	p, s, blocked := &r.progress, r.Sample(r.clients.DepthsLast()), r.dialer.Blocked.Read()
	s.Blocked, p.blocked, p.sampledAt = meter.Seconds(blocked-p.blocked), blocked, result.Duration(s.T)
	if p.usage.Sample(); r.Tokens != nil && p.sampledAt >= p.sweptAt+tokenSweep {
		p.sweptAt = p.sampledAt
		r.Tokens.Sweep()
	}
	s.Broker = p.cost.Sample()
	if len(r.Plan.Faults) > 0 {
		left, known := r.WorkLeft(&s)
		r.faults.FollowRecovery(&s, left, known, client.PollLead)
	}
	p.series.Add(s)
	r.report(&s)
}

func (r *run) report(s *result.Sample) {
	if r.options.Observe == nil {
		return
	}
	now := r.progress.phase
	if now.Elapsed, now.Sample = time.Since(r.progress.phaseBegan), s; s != nil {
		now.Run = r.complete(r.Totals((*result.Recorder).Summary), (*result.Recorder).Summary)
		r.services.Complete(now.Run, false)
	}
	r.options.Observe(now)
}

// saturatedDelay is the harness's own delay from which its timings cannot be trusted.
const saturatedDelay = 20 * time.Millisecond

// complete adds to the observer's totals what it cannot see: faults, alarms, and the cost to the broker and the harness.
func (r *run) complete(out *result.Run, dist func(*result.Recorder) *result.Dist) *result.Run {
	out.Faults = r.faults.Totals(dist)
	out.Publish.Blocked, out.Publish.BlockedBy = meter.Seconds(r.progress.blocked), r.dialer.Blocked.LastReason()
	r.progress.cost.Complete(out)
	h := &out.Harness
	h.CPU, h.MaxRSS, h.Saturated = r.progress.usage.CPU().Seconds(), r.progress.usage.PeakMemory(), h.OwnDelay() > saturatedDelay.Seconds()
	if out.Deliveries.Count > 0 {
		h.CPUPerDelivery = new(h.CPU / float64(out.Deliveries.Count))
	}
	return out
}
