package result

import (
	"fmt"
	"slices"
)

// contender is a variant with the figures that it is ranked by.
type contender struct {
	variant string
	played  int   // its place in the order of play
	hold    *hold // nil unless a rate was swept
	pool
	repeats []pool // one for each repeat and broker version

	wonOn  *criterion // the last that left others behind it
	lostOn *criterion // the first that left it behind lostTo
	lostTo *contender
}

// pool is several runs taken as one.
type pool struct {
	runs       int
	worst      *Run // the first with the worst verdict
	good       Ledger
	poison     Ledger
	latency    *Latency // of good messages
	deliveries *float64 // a message
	ownDelay   float64  // of the harness, where it was saturated
}

func contenders(all []*Run) (field []*contender) {
	variants := groupBy(all, func(r *Run) string { return r.Variant })
	swept := !slices.ContainsFunc(variants, func(runs []*Run) bool { return !slices.ContainsFunc(runs, (*Run).sweepsRate) })
	for i, runs := range variants {
		c := &contender{variant: runs[0].Variant, played: i}
		if swept {
			if c.hold = holdOf(runs); c.hold.upTo > 0 {
				runs = c.hold.runs
			}
		}
		c.pool = poolOf(runs)
		for _, repeat := range groupBy(runs, func(r *Run) string { return fmt.Sprint(r.Broker.Version, " ", r.Repeat) }) {
			c.repeats = append(c.repeats, poolOf(repeat))
		}
		field = append(field, c)
	}
	return field
}

func poolOf(runs []*Run) pool {
	p := pool{
		runs:       len(runs),
		worst:      slices.MaxFunc(runs, func(a, b *Run) int { return severity[a.Verdict] - severity[b.Verdict] }),
		deliveries: Ratio(sum(runs, func(r *Run) int64 { return r.Deliveries.Count }), sum(runs, func(r *Run) int64 { return r.Messages.Published })),
	}
	var latencies []*Latency
	for _, run := range runs {
		if run.Good != nil {
			p.good.Add(run.Good.Ledger)
			if run.Good.Latency != nil && run.Good.Latency.Count > 0 {
				latencies = append(latencies, run.Good.Latency)
			}
		}
		if run.Poison.Ledger != nil {
			p.poison.Add(*run.Poison.Ledger)
		}
		if run.Harness.Saturated {
			p.ownDelay = max(p.ownDelay, run.Harness.OwnDelay())
		}
	}
	p.latency = pooledLatency(latencies)
	return p
}

// pooledLatency is nil if a histogram is missing or damaged, since percentiles cannot be averaged.
func pooledLatency(latencies []*Latency) *Latency {
	if len(latencies) == 1 {
		return latencies[0]
	}
	var m merger
	if joined := m.latency(latencies); m.err == nil {
		return joined
	}
	return nil
}

// NotProcessed counts the messages that met any fate but the first.
func (m Ledger) NotProcessed() int64 { return m.Published - m.Processed }

// Discarded counts the messages that are gone, whether or not that was asked for.
func (m Ledger) Discarded() int64 { return m.Dropped + m.Lost }
