package runner

import (
	"context"
	"math"
	"slices"
	"time"

	"dlxbench/result"
)

// tick is the interval of the time series.
const tick = time.Duration(result.SampleInterval * float64(time.Second))

// counts is the run's running totals at one moment.
type counts struct {
	worked                                 []time.Duration // by consumer group
	succeeded                              []int64         // likewise
	blocked                                time.Duration
	at                                     time.Duration
	published, copies, bytes               int64
	deliveries, attempts, failures, poison int64
	successes, duplicates                  int64
}

func (r *run) counts() counts {
	c := counts{at: r.now(), blocked: r.dialer.blocked.read()}
	for _, s := range r.sources {
		sent := s.sent.Load()
		c.published += sent
		c.copies += sent * int64(s.copies)
		c.bytes += s.bytes.Load()
	}
	for _, g := range r.crews {
		c.worked = append(c.worked, time.Duration(g.worked.Load()))
		c.succeeded = append(c.succeeded, g.successes.Load())
		c.deliveries += g.deliveries.Load()
		c.attempts += g.attempts.Load()
		c.failures += g.failures.Load()
		c.poison += g.poisonDeliveries.Load()
		c.successes += g.successes.Load()
		c.duplicates += g.duplicates.Load()
	}
	return c
}

// sampler cuts the totals into the intervals of the series.
type sampler struct {
	series result.Series
	last   counts
	flows  []int64
}

// sample ends an interval, and shows it to the observer.
func (r *run) sample() {
	now, last := r.counts(), r.sampler.last
	r.sampler.last = now
	s := result.Sample{
		T: seconds(now.at), Span: seconds(now.at - last.at),
		Published: now.published - last.published, Delivered: now.deliveries - last.deliveries,
		Processed: now.successes - last.successes, Failed: now.failures - last.failures, Poison: now.poison - last.poison,
		Blocked: seconds(now.blocked - last.blocked), Depth: make(map[string]int64, len(r.polled)),
	}
	if !r.anyAtMax() {
		s.Offered = new(math.Round((r.offered(now.at)-r.offered(last.at))*1e3) / 1e3)
	}
	s.Latency, s.Late = r.meters.absorb()
	r.memory.sample()
	for _, q := range r.queueList {
		if !q.polled() {
			if r.mayBeGone(q) {
				q.mu.Lock()
				q.depths.known = false
				q.mu.Unlock()
				continue
			}
			ready := r.ledgerDepth(q)
			q.mu.Lock()
			r.noteDepth(q, ready, now.at)
			q.mu.Unlock()
		}
		q.mu.Lock()
		// A poll that hangs, as on a frozen broker, must not leave its last answer standing.
		if q.depths.known && now.at-q.depths.readAt < tick*time.Duration(2+len(r.polled)/pollsPerTick) {
			s.Depth[q.Name] = q.depths.depth
		}
		q.mu.Unlock()
	}
	for i, f := range r.flows.all() {
		if i == len(r.sampler.flows) {
			r.sampler.flows = append(r.sampler.flows, 0)
		}
		count := f.count.Load()
		s.Flows, r.sampler.flows[i] = append(s.Flows, count-r.sampler.flows[i]), count
	}
	r.followRecovery(&s)
	r.sampler.series.Add(s)
	r.report(&s)
}

// offered is this shard's part of the publishes due before t.
func (r *run) offered(t time.Duration) (count float64) {
	for _, s := range r.sources {
		count += s.offered(min(t, r.scheduleEnd))
	}
	return count / float64(r.ledger.shards)
}

func (r *run) anyAtMax() bool {
	return slices.ContainsFunc(r.sources, func(s *source) bool { return s.Max })
}

// enter begins a phase that lasts for at most limit (0 if that is unknown).
func (r *run) enter(phase result.Phase, limit time.Duration) {
	r.phase, r.phaseBegan = result.Progress{Phase: phase, Limit: limit}, time.Now()
	r.report(nil)
}

func (r *run) report(s *result.Sample) {
	if r.options.Observe == nil {
		return
	}
	progress := r.phase
	if progress.Elapsed, progress.Sample = time.Since(r.phaseBegan), s; s != nil {
		progress.Run = r.totals((*result.Recorder).Summary)
	}
	r.options.Observe(progress)
}

const wakeProbe = 20 * time.Millisecond

// probeWakes measures how late this process's timers fire: what any stamp may be late by.
func (r *run) probeWakes(ctx context.Context) {
	notes := r.meters.newNotebook()
	timer := time.NewTimer(never)
	for due := r.now() + wakeProbe; r.mode() == working; due += wakeProbe {
		// A missed probe fires at once, so a stall weighs by its length.
		timer.Reset(due - r.now())
		select {
		case <-timer.C:
			r.note(notes, wakeTiming, due, r.now())
		case <-ctx.Done():
			return
		}
	}
}
