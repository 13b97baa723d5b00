package runner

import (
	"time"

	"dlxbench/result"
)

// progress is what the run's own goroutine keeps from one sample to the next.
type progress struct {
	phase      result.Progress
	phaseBegan time.Time
	series     result.Series
	sampledAt  time.Duration
	blocked    time.Duration // until then
	usage      usage
}

// enter begins a phase that lasts for at most limit (0 if that is unknown).
func (r *run) enter(phase result.Phase, limit time.Duration) {
	r.progress.phase, r.progress.phaseBegan = result.Progress{Phase: phase, Limit: limit}, time.Now()
	r.report(nil)
}

// takeSample ends an interval, and shows it to whoever watches.
func (r *run) takeSample() {
	p, s, blocked := &r.progress, r.sample(r.clients.depthsLast()), r.dialer.blocked.read()
	s.Blocked, p.blocked, p.sampledAt = seconds(blocked-p.blocked), blocked, result.Duration(s.T)
	p.usage.sample()
	if len(r.plan.Faults) > 0 {
		left, known := r.workLeft(&s)
		r.faults.followRecovery(&s, left, known, pollLead)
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
		now.Run = r.complete(r.totals((*result.Recorder).Summary), (*result.Recorder).Summary)
	}
	r.options.Observe(now)
}

// saturatedDelay is the harness's own delay from which its timings cannot be trusted.
const saturatedDelay = 20 * time.Millisecond

// complete adds to the observer's totals what it cannot see: faults, alarms and the harness's own cost.
func (r *run) complete(out *result.Run, dist func(*result.Recorder) *result.Dist) *result.Run {
	out.Faults = r.faults.totals(dist)
	out.Publish.Blocked, out.Publish.BlockedBy = seconds(r.progress.blocked), r.dialer.blocked.lastReason()
	h := &out.Harness
	h.CPU, h.MaxRSS, h.Saturated = r.progress.usage.cpu().Seconds(), r.progress.usage.peakMemory(), h.OwnDelay() > saturatedDelay.Seconds()
	if out.Deliveries.Count > 0 {
		h.CPUPerDelivery = new(h.CPU / float64(out.Deliveries.Count))
	}
	return out
}
