package figure

import (
	"slices"
	"strings"

	"dlxbench/result"
)

// Unit is the kind of number that a path names.
type Unit string

// The units.
const (
	UnitSeconds Unit = "seconds"
	UnitRate    Unit = "rate"
	UnitCount   Unit = "count"
	UnitShare   Unit = "share"
	UnitBytes   Unit = "bytes"
	UnitPlain   Unit = "plain"
)

// units has each number of a Run as Type.field.
var units = byField(map[Unit]string{
	UnitSeconds: `Run.window Run.start_skew Run.warmup Run.elapsed Publish.blocked Queue.ttl Queue.expires Fit.from Fit.to
		Dist.min Dist.mean Dist.p50 Dist.p90 Dist.p99 Dist.p999 Dist.max Latency.youngest_unfinished
		Queue.chain Doomed.within Replay.took Fault.at Fault.end Fault.recovery Harness.cpu Harness.cpu_per_delivery
		Sample.t Sample.span Sample.blocked Percentiles.min Percentiles.p50 Percentiles.p99 Percentiles.max`,
	UnitRate: `Publish.target_rate Publish.rate Publish.scheduled_rate Deliveries.rate Deliveries.goodput Poison.rate Queue.growth Consumer.goodput`,
	UnitCount: `Broker.nodes Ledger.published Ledger.processed Ledger.parked Ledger.pending Ledger.dropped
		Ledger.refused Ledger.unknown Ledger.lost Ledger.duplicates Census.held Census.copies Census.untraced
		Loss.count Doomed.count Doomed.good Replay.moved Publish.count Publish.unsent Publish.nacked Publish.returned
		Deliveries.count Deliveries.attempts Deliveries.failed Dist.count Latency.unfinished Delay.early Delay.blocked
		Poison.messages Poison.deliveries Poison.max_attempts Attempts.from Attempts.to Attempts.messages
		Queue.depth Queue.max_depth Queue.reasons Queue.max_length Queue.delivery_limit
		Consumer.planned Consumer.overrun Consumer.max_attempts Consumer.max_poison_attempts Consumer.slots Consumer.handlers Consumer.max_counter
		Consumer.attempts Consumer.retries Consumer.over_capacity Consumer.retries_over_capacity
		Flow.count Flow.returned Flow.nacked Percentiles.count
		Sample.published Sample.delivered Sample.processed Sample.failed Sample.poison Sample.depth Sample.flows`,
	UnitShare: `Poison.share Consumer.busy Consumer.held`,
	UnitBytes: `Publish.mean_size Queue.max_bytes Harness.max_rss`,
	UnitPlain: `Run.repeat Run.missing_shards Run.time_scale Run.complete Sweep.number Census.finished Loss.flow Deliveries.amplification
		Queue.gone Queue.fleeting Flow.unasked Flow.doomed Census.sink_limited Queue.order Fit.depth Consumer.endless Consumer.untried Harness.saturated Sample.offered`,
})

func byField(lists map[Unit]string) map[string]Unit {
	unitOf := map[string]Unit{}
	for unit, list := range lists {
		for field := range strings.FieldsSeq(list) {
			unitOf[field] = unit
		}
	}
	return unitOf
}

// Unit is the unit of the path's values.
func (p Path) Unit() Unit { return p.unit }

// IsTiming tells whether the path is a measured time, which a saturated harness distorts.
// Settings are not, and neither is what the harness measures of itself.
func (p Path) IsTiming() bool {
	return p.unit == UnitSeconds && p.steps[0].name != "harness" &&
		!slices.Contains([]string{"Run.warmup", "Queue.ttl", "Queue.expires", "Queue.chain", "Doomed.within"}, p.leaf) &&
		!slices.ContainsFunc(p.steps, func(s step) bool { return s.index != nil && s.name == "nominal" })
}

// inLedger tells whether the path is a count of messages, good or poison.
func (p Path) inLedger() bool { return strings.HasPrefix(p.leaf, "Ledger.") }

// growsWithTime tells whether a run in real time would give the path a higher value than a scaled one.
func (p Path) growsWithTime(run *result.Run) bool {
	through := func(name string) bool {
		return slices.ContainsFunc(p.steps, func(s step) bool { return s.index != nil && s.name == name })
	}
	if p.unit != UnitSeconds {
		return p.inLedger() || slices.Contains([]string{"Queue.depth", "Queue.max_depth", "Queue.reasons", "Poison.messages"}, p.leaf)
	}
	waited := len(run.Faults) > 0 || through("good") && len(run.Delays) > 0
	return p.leaf == "Fault.recovery" || through("replays") || through("retried_latency") || through("actual") || through("latency") && waited
}
