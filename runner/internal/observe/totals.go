package observe

import (
	"cmp"
	"maps"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/meter"
	"dlxbench/scenarios"
)

// Totals is the run so far, with distributions made by dist.
func (o *Observer) Totals(dist func(*result.Recorder) *result.Dist) *result.Run {
	all, inWindow := o.counts(), o.Window.counts
	if inWindow.at == 0 {
		inWindow = all
	}
	window := inWindow.at.Seconds()
	timing := func(kind meter.Timing) *result.Dist { return dist(&o.Meters.Recorders[kind]) }
	out := &result.Run{
		Variant: o.Plan.Variant, Expect: o.Plan.Expect, Allow: o.Plan.Allow, Broker: result.Broker{Version: o.brokerVersion},
		Started: o.Start.UTC().Round(time.Millisecond), Warmup: o.Plan.Warmup.Seconds(), Window: meter.Seconds(inWindow.at), Elapsed: meter.Seconds(cmp.Or(o.Window.ended, all.at)),
		Messages: result.Ledger{Published: all.copies, Processed: all.successes, Duplicates: all.duplicates},
		Publish: result.Publish{
			Count: all.published, Rate: float64(inWindow.published) / window, MeanSize: float64(all.bytes) / float64(max(all.published, 1)),
			Lag: timing(meter.PublishLag), Confirm: timing(meter.Confirm),
		},
		Deliveries: result.Deliveries{
			Count: all.deliveries, Attempts: all.attempts, Failed: all.failures, Amplification: result.Ratio(all.deliveries, all.copies),
			Rate: float64(inWindow.deliveries) / window, Goodput: float64(inWindow.successes) / window,
		},
		Poison:  result.Poison{Deliveries: all.poison, Rate: float64(inWindow.poison) / window, Share: result.Ratio(all.poison, all.deliveries)},
		Delays:  map[string]*result.Delay{},
		Queues:  make(map[string]*result.Queue, len(o.Queues())),
		Flows:   o.flows.totals(),
		Harness: result.Harness{WakeLag: timing(meter.WakeLag), PacerLag: timing(meter.PacerLag), StampLag: timing(meter.StampLag)},
	}
	if due := min(o.Window.ScheduleEnd, inWindow.at); !o.AnyAtMax() && due > 0 {
		out.Publish.TargetRate = new(o.offered(due) / due.Seconds())
	}
	for _, check := range o.Plan.Checks {
		out.Checks = append(out.Checks, result.Check{Check: check})
	}
	for _, s := range o.Sources {
		out.Publish.Unsent += s.unsent
		out.Publish.Nacked += s.Flow.nacked.Load()
		out.Publish.Returned += s.Flow.returned.Load()
	}
	out.Latency, out.RetriedLatency = groupLatencies(dist, o.Groups...)
	for name, delays := range o.Meters.Delays {
		if delays.Late.Count() > 0 {
			out.Delays[name] = delays.Total(dist)
		}
	}
	for _, q := range o.Queues() {
		if !q.holdsOutput() {
			out.Queues[q.Name] = q.total()
		}
	}
	for i, g := range o.Groups {
		out.Poison.MaxAttempts = max(out.Poison.MaxAttempts, g.maxPoisonAttempts.Load())
		c := g.total(inWindow.worked[i].Seconds() / window)
		c.Variation = g.Spread.Variation()
		c.Held = time.Duration(g.heldFor.Load()).Seconds() / window / float64(g.Count)
		if c.Goodput, c.Latency, c.RetriedLatency = new(float64(inWindow.succeeded[i])/window), out.Latency, out.RetriedLatency; len(o.Groups) > 1 {
			c.Latency, c.RetriedLatency = groupLatencies(dist, g)
		}
		out.Consumers = append(out.Consumers, c)
	}
	if len(o.Replays) > 0 {
		out.Replays = map[string]*result.Replay{}
	}
	for _, s := range o.Replays {
		out.Replays[s.Name] = s.total(dist)
	}
	return out
}

func (q *Queue) total() *result.Queue {
	q.mu.Lock()
	defer q.mu.Unlock()
	out := &result.Queue{
		Role: string(q.Place().Role), Reasons: maps.Clone(q.reasons), Gone: q.Gone.Load(), Fleeting: q.AutoDelete || q.Exclusive, Order: q.Index, Chain: q.Place().Chain.Seconds(), Type: string(q.Type),
		MaxLength: q.MaxLength, MaxBytes: q.MaxBytes, Overflow: string(q.Overflow), KeepsKey: q.keepsKey(), Rekeyed: q.rekeyed.Load(),
		AtLeastOnce: q.atLeastOnce(), Redeclared: q.Place().Redeclared, DelaysRetries: q.DelayedRetry != nil, DeliveryLimit: q.DeliveryLimit,
	}
	if q.TTL != nil {
		out.TTL = new(q.TTL.Seconds())
	}
	if q.ConsumerTimeout > 0 {
		out.ConsumerTimeout = new(q.ConsumerTimeout.Seconds())
	}
	if q.Expires > 0 {
		out.Expires = new(q.Expires.Seconds())
	}
	if q.depths.Ever {
		out.MaxDepth = new(q.depths.Deepest)
	}
	if q.depths.Known {
		out.Depth = new(q.depths.Depth)
	}
	out.Growth, out.Fit = q.depths.Trend.Fit(q.Place().Role == scenarios.Dead, out.Chain)
	return out
}

// FinalTotals adds what is known only once every client has stopped.
func (o *Observer) FinalTotals(censusFinished bool) *result.Run {
	o.Census.finished = censusFinished
	o.placePurged()
	o.Meters.Absorb()
	out := o.Totals((*result.Recorder).Dist)
	if out.Publish.TargetRate != nil {
		out.Publish.ScheduledRate = new(float64(out.Publish.Count+out.Publish.Unsent) / o.Window.ScheduleEnd.Seconds())
	}
	for _, q := range o.Queues() {
		if total := out.Queues[q.Name]; total != nil && !q.depths.Final {
			if total.Depth = nil; o.Census.finished {
				total.Depth = new(q.found)
			}
		}
	}
	for _, g := range o.Groups {
		out.Queues[g.Queue].Load = o.loadOn(g.Consumes)
	}
	o.settleLedger(out)
	return out
}
