package runner

import (
	"cmp"
	"maps"
	"time"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// totals is the run so far, with distributions made by dist.
func (r *run) totals(dist func(*result.Recorder) *result.Dist) *result.Run {
	all, inWindow := r.counts(), r.inWindow
	if inWindow.at == 0 {
		inWindow = all
	}
	window := inWindow.at.Seconds()
	timing := func(kind timing) *result.Dist { return dist(&r.meters.recorders[kind]) }
	out := &result.Run{
		Variant: r.plan.Variant, Expect: r.plan.Expect, Allow: r.plan.Allow, Broker: result.Broker{Version: r.brokerVersion},
		Started: r.start.UTC().Round(time.Millisecond), Warmup: r.plan.Warmup.Seconds(), Window: seconds(inWindow.at), Elapsed: seconds(cmp.Or(r.ended, all.at)),
		Messages: result.Ledger{Published: all.copies, Processed: all.successes, Duplicates: all.duplicates},
		Publish: result.Publish{
			Count: all.published, Rate: float64(inWindow.published) / window, MeanSize: float64(all.bytes) / float64(max(all.published, 1)),
			Blocked: seconds(r.sampler.last.blocked), BlockedBy: r.dialer.blocked.lastReason(), Lag: timing(lagTiming), Confirm: timing(confirmTiming),
		},
		Deliveries: result.Deliveries{
			Count: all.deliveries, Attempts: all.attempts, Failed: all.failures, Amplification: result.Ratio(all.deliveries, all.copies),
			Rate: float64(inWindow.deliveries) / window, Goodput: float64(inWindow.successes) / window,
		},
		Poison:  result.Poison{Deliveries: all.poison, Rate: float64(inWindow.poison) / window, Share: result.Ratio(all.poison, all.deliveries)},
		Delays:  map[string]*result.Delay{},
		Queues:  make(map[string]*result.Queue, len(r.queueList)),
		Flows:   r.flows.totals(),
		Faults:  r.chaos.totals(dist),
		Harness: r.harness(all, timing),
	}
	if due := min(r.scheduleEnd, inWindow.at); !r.anyAtMax() && due > 0 {
		out.Publish.TargetRate = new(r.offered(due) / due.Seconds())
	}
	for _, check := range r.plan.Checks {
		out.Checks = append(out.Checks, result.Check{Check: check})
	}
	for _, s := range r.sources {
		out.Publish.Nacked += s.flow.nacked.Load()
		out.Publish.Returned += s.flow.returned.Load()
	}
	out.Latency, out.RetriedLatency = groupLatencies(dist, r.crews...)
	for q, meter := range r.meters.delays {
		if meter.late.Count() > 0 {
			out.Delays[q.Name] = meter.total(dist)
		}
	}
	for _, q := range r.queueList {
		out.Queues[q.Name] = q.total()
	}
	for i, g := range r.crews {
		out.Poison.MaxAttempts = max(out.Poison.MaxAttempts, g.maxPoisonAttempts.Load())
		c := g.total(inWindow.worked[i].Seconds() / window)
		c.Held = time.Duration(g.heldFor.Load()).Seconds() / window / float64(g.Count)
		if c.Goodput, c.Latency, c.RetriedLatency = new(float64(inWindow.succeeded[i])/window), out.Latency, out.RetriedLatency; len(r.crews) > 1 {
			c.Latency, c.RetriedLatency = groupLatencies(dist, g)
		}
		out.Consumers = append(out.Consumers, c)
	}
	if len(r.shovels) > 0 {
		out.Replays = map[string]*result.Replay{}
	}
	for _, s := range r.shovels {
		out.Replays[s.Name] = s.total(dist)
	}
	return out
}

// saturatedDelay is the harness's own delay from which its timings cannot be trusted.
const saturatedDelay = 20 * time.Millisecond

func (r *run) harness(all counts, timing func(timing) *result.Dist) result.Harness {
	cpu := cmp.Or(r.cpu, cpuTime()-r.cpuAtStart)
	h := result.Harness{CPU: cpu.Seconds(), MaxRSS: r.memory.read(), WakeLag: timing(wakeTiming), PacerLag: timing(pacerTiming), StampLag: timing(stampTiming)}
	if all.deliveries > 0 {
		h.CPUPerDelivery = new(h.CPU / float64(all.deliveries))
	}
	h.Saturated = h.OwnDelay() > saturatedDelay.Seconds()
	return h
}

func (g *crew) total(handlersBusy float64) result.Consumer {
	return result.Consumer{
		Name: g.Name, Queue: g.Queue, Strategy: g.Strategy, Counter: string(g.OnFailure.Counter), Planned: g.planned,
		Busy: min(handlersBusy/float64(g.Count), 1), Slots: g.Prefetch * g.Count, Handlers: g.Count,
		Untried: g.Fail.Poison > 0 && g.maxPoisonAttempts.Load() == 0 || g.Fail.Transient+g.Fail.Random > 0 && !g.metTransient.Load(),
		Overrun: g.overrun.Load(), MaxAttempts: g.maxAttempts.Load(), MaxCounter: g.maxCounter.Load(),
		MaxPoisonAttempts: g.maxPoisonAttempts.Load(), Endless: g.endless.Load() && g.maxPoisonAttempts.Load() > 0,
		Attempts: g.attempts.Load(), Retries: g.retries.Load(),
		OverCapacity: g.overCapacity.Load(), RetriesOverCapacity: g.retriesOverCapacity.Load(),
	}
}

func (q *queue) total() *result.Queue {
	q.mu.Lock()
	defer q.mu.Unlock()
	out := &result.Queue{
		Role: string(q.place.Role), Reasons: maps.Clone(q.reasons), Gone: q.gone, Fleeting: q.AutoDelete || q.Exclusive, Order: q.index, Chain: q.place.Chain.Seconds(), Type: string(q.Type),
		MaxLength: q.MaxLength, MaxBytes: q.MaxBytes, Overflow: string(q.Overflow), DeliveryLimit: q.DeliveryLimit,
	}
	if q.TTL != nil {
		out.TTL = new(q.TTL.Seconds())
	}
	if q.Expires > 0 {
		out.Expires = new(q.Expires.Seconds())
	}
	if q.depths.ever {
		out.MaxDepth = new(q.depths.deepest)
	}
	if q.depths.known {
		out.Depth = new(q.depths.depth)
	}
	out.Growth, out.Fit = q.depths.trend.fit(q.place.Role == scenarios.Dead, out.Chain)
	return out
}

// finalTotals adds what is known only once every client has stopped.
func (r *run) finalTotals() *result.Run {
	r.meters.absorb()
	var unsent int64
	for _, p := range r.publishers {
		count := p.unsent(r.scheduleEnd)
		unsent += count
		p.timeUnsent(count)
	}
	out := r.totals((*result.Recorder).Dist)
	out.Expanded, out.Series = withoutArguments(r.plan.Whole()).YAML(), r.sampler.series.Samples
	if out.Publish.Unsent = unsent; out.Publish.TargetRate != nil {
		out.Publish.ScheduledRate = new(float64(out.Publish.Count+out.Publish.Unsent) / r.scheduleEnd.Seconds())
	}
	for _, q := range r.queueList {
		if total := out.Queues[q.Name]; !q.depths.final {
			if total.Depth = nil; r.censusFinished {
				total.Depth = new(q.found)
			}
		}
	}
	for _, g := range r.crews {
		out.Queues[g.Queue].Load = r.loadOn(g.queue)
	}
	r.settleLedger(out)
	return out
}
