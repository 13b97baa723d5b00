package observe

import (
	"math"
	"slices"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/meter"
)

// Tick is the interval of the time series.
const Tick = time.Duration(result.SampleInterval * float64(time.Second))

// counts is the run's running totals at one moment.
type counts struct {
	worked                                 []time.Duration // by consumer group
	succeeded                              []int64         // likewise
	at                                     time.Duration
	published, copies, bytes               int64
	deliveries, attempts, failures, poison int64
	successes, duplicates                  int64
}

func (o *Observer) counts() counts {
	c := counts{at: o.Now()}
	for _, s := range o.Sources {
		sent := s.sent.Load()
		c.published += sent
		c.copies += sent * int64(s.copies)
		c.bytes += s.bytes.Load()
	}
	for _, g := range o.Groups {
		c.worked = append(c.worked, time.Duration(g.Worked.Load()))
		c.succeeded = append(c.succeeded, g.successes.Load())
		c.deliveries += g.deliveries.Load()
		c.attempts += g.attempts.Load()
		c.failures += g.failures.Load()
		c.poison += g.PoisonDeliveries.Load()
		c.successes += g.successes.Load()
		c.duplicates += g.duplicates.Load()
	}
	return c
}

// sampler cuts the totals into the intervals of the series.
type sampler struct {
	last  counts
	flows []int64
}

// Sample ends an interval. A depth that was read longer ago than fresh is left out.
func (o *Observer) Sample(fresh time.Duration) result.Sample {
	now, last := o.counts(), o.sampler.last
	o.sampler.last = now
	s := result.Sample{
		T: meter.Seconds(now.at), Span: meter.Seconds(now.at - last.at),
		Published: now.published - last.published, Delivered: now.deliveries - last.deliveries,
		Processed: now.successes - last.successes, Failed: now.failures - last.failures, Poison: now.poison - last.poison,
		Depth: make(map[string]int64, len(o.Queues())),
	}
	if !o.AnyAtMax() {
		s.Offered = new(math.Round((o.offered(now.at)-o.offered(last.at))*1e3) / 1e3)
	}
	s.Latency, s.Late = o.Meters.Absorb()
	for _, q := range o.Queues() {
		if o.mayBeGone(q) {
			q.ForgetDepth()
		} else if !q.Polled() {
			o.NoteDepth(q, o.ledgerDepth(q), now.at)
		}
		q.mu.Lock()
		// A poll that hangs, as on a frozen broker, must not leave its last answer standing.
		if q.depths.Known && now.at-q.depths.ReadAt < fresh && !q.holdsOutput() {
			s.Depth[q.Name] = q.depths.Depth
		}
		q.mu.Unlock()
	}
	for i, f := range o.flows.all() {
		if i == len(o.sampler.flows) {
			o.sampler.flows = append(o.sampler.flows, 0)
		}
		count := f.count.Load()
		s.Flows, o.sampler.flows[i] = append(s.Flows, count-o.sampler.flows[i]), count
	}
	return s
}

// offered is this shard's part of the publishes due before t.
func (o *Observer) offered(t time.Duration) (count float64) {
	for _, s := range o.Sources {
		count += s.offered(min(t, o.Window.ScheduleEnd))
	}
	return count / float64(o.Ledger.Shards)
}

// AnyAtMax tells whether some publisher has no schedule.
func (o *Observer) AnyAtMax() bool {
	return slices.ContainsFunc(o.Sources, func(s *Source) bool { return s.Max })
}
