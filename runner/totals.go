package runner

import (
	"cmp"
	"maps"
	"time"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// totals is the run so far, with distributions made by dist.
func (o *observer) totals(dist func(*result.Recorder) *result.Dist) *result.Run {
	all, inWindow := o.counts(), o.window.counts
	if inWindow.at == 0 {
		inWindow = all
	}
	window := inWindow.at.Seconds()
	timing := func(kind timing) *result.Dist { return dist(&o.meters.recorders[kind]) }
	out := &result.Run{
		Variant: o.plan.Variant, Expect: o.plan.Expect, Allow: o.plan.Allow, Broker: result.Broker{Version: o.brokerVersion},
		Started: o.start.UTC().Round(time.Millisecond), Warmup: o.plan.Warmup.Seconds(), Window: seconds(inWindow.at), Elapsed: seconds(cmp.Or(o.window.ended, all.at)),
		Messages: result.Ledger{Published: all.copies, Processed: all.successes, Duplicates: all.duplicates},
		Publish: result.Publish{
			Count: all.published, Rate: float64(inWindow.published) / window, MeanSize: float64(all.bytes) / float64(max(all.published, 1)),
			Lag: timing(lagTiming), Confirm: timing(confirmTiming),
		},
		Deliveries: result.Deliveries{
			Count: all.deliveries, Attempts: all.attempts, Failed: all.failures, Amplification: result.Ratio(all.deliveries, all.copies),
			Rate: float64(inWindow.deliveries) / window, Goodput: float64(inWindow.successes) / window,
		},
		Poison:  result.Poison{Deliveries: all.poison, Rate: float64(inWindow.poison) / window, Share: result.Ratio(all.poison, all.deliveries)},
		Delays:  map[string]*result.Delay{},
		Queues:  make(map[string]*result.Queue, len(o.queueList)),
		Flows:   o.flows.totals(),
		Harness: result.Harness{WakeLag: timing(wakeTiming), PacerLag: timing(pacerTiming), StampLag: timing(stampTiming)},
	}
	if due := min(o.window.scheduleEnd, inWindow.at); !o.anyAtMax() && due > 0 {
		out.Publish.TargetRate = new(o.offered(due) / due.Seconds())
	}
	for _, check := range o.plan.Checks {
		out.Checks = append(out.Checks, result.Check{Check: check})
	}
	for _, s := range o.sources {
		out.Publish.Unsent += s.unsent
		out.Publish.Nacked += s.flow.nacked.Load()
		out.Publish.Returned += s.flow.returned.Load()
	}
	out.Latency, out.RetriedLatency = groupLatencies(dist, o.groups...)
	for name, delays := range o.meters.delays {
		if delays.late.Count() > 0 {
			out.Delays[name] = delays.total(dist)
		}
	}
	for _, q := range o.queueList {
		out.Queues[q.Name] = q.total()
	}
	for i, g := range o.groups {
		out.Poison.MaxAttempts = max(out.Poison.MaxAttempts, g.maxPoisonAttempts.Load())
		c := g.total(inWindow.worked[i].Seconds() / window)
		c.Held = time.Duration(g.heldFor.Load()).Seconds() / window / float64(g.Count)
		if c.Goodput, c.Latency, c.RetriedLatency = new(float64(inWindow.succeeded[i])/window), out.Latency, out.RetriedLatency; len(o.groups) > 1 {
			c.Latency, c.RetriedLatency = groupLatencies(dist, g)
		}
		out.Consumers = append(out.Consumers, c)
	}
	if len(o.replays) > 0 {
		out.Replays = map[string]*result.Replay{}
	}
	for _, s := range o.replays {
		out.Replays[s.Name] = s.total(dist)
	}
	return out
}

func (q *queue) total() *result.Queue {
	q.mu.Lock()
	defer q.mu.Unlock()
	out := &result.Queue{
		Role: string(q.place.Role), Reasons: maps.Clone(q.reasons), Gone: q.gone.Load(), Fleeting: q.AutoDelete || q.Exclusive, Order: q.index, Chain: q.place.Chain.Seconds(), Type: string(q.Type),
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
func (o *observer) finalTotals(censusFinished bool) *result.Run {
	o.census.finished = censusFinished
	o.meters.absorb()
	out := o.totals((*result.Recorder).Dist)
	if out.Publish.TargetRate != nil {
		out.Publish.ScheduledRate = new(float64(out.Publish.Count+out.Publish.Unsent) / o.window.scheduleEnd.Seconds())
	}
	for _, q := range o.queueList {
		if total := out.Queues[q.Name]; !q.depths.final {
			if total.Depth = nil; o.census.finished {
				total.Depth = new(q.found)
			}
		}
	}
	for _, g := range o.groups {
		out.Queues[g.Queue].Load = o.loadOn(g.queue)
	}
	o.settleLedger(out)
	return out
}
