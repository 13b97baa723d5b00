package rank

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dlxbench/internal/judge"
	"dlxbench/internal/merge"
	"dlxbench/internal/notation"
	"dlxbench/result"
)

// contender is a variant with the figures that it is ranked by.
type contender struct {
	variant string
	played  int        // its place in the order of play
	hold    *rateLimit // nil unless a rate was swept
	pool
	repeats []pool // one for each repeat and broker version

	wonOn  *criterion // the last that left others behind it
	lostOn *criterion // the first that left it behind lostTo
	lostTo *contender
}

// pool is several runs taken as one.
type pool struct {
	runs       int
	worst      *result.Run // the first with the worst verdict
	good       result.Ledger
	poison     result.Ledger
	latency    *result.Latency // of good messages
	deliveries *float64        // a message
	publishes  int64
	brokerCPU  *float64 // for each publish
	ownDelay   float64  // of the harness, where it was saturated
	restarting float64  // the longest that the broker was down, of all the runs
}

func contenders(all []*result.Run) (field []*contender) {
	variants := result.GroupRuns(all, (*result.Run).Candidate)
	swept := !slices.ContainsFunc(variants, func(runs []*result.Run) bool { return !slices.ContainsFunc(runs, sweepsRate) })
	for i, runs := range variants {
		c := &contender{variant: runs[0].Variant, played: i}
		if swept {
			if c.hold = rateLimitOf(runs); c.hold.upTo > 0 {
				runs = c.hold.runs
			}
		}
		c.pool = poolOf(runs)
		for _, repeat := range result.GroupRuns(runs, func(r *result.Run) string { return fmt.Sprint(r.Broker.Version, " ", r.Repeat) }) {
			c.repeats = append(c.repeats, poolOf(repeat))
		}
		field = append(field, c)
	}
	return field
}

func poolOf(runs []*result.Run) pool {
	p := pool{
		runs:  len(runs),
		worst: slices.MaxFunc(runs, func(a, b *result.Run) int { return a.Verdict.Severity() - b.Verdict.Severity() }),
	}
	var latencies []*result.Latency
	var deliveries, published int64
	for _, run := range runs {
		deliveries, published = deliveries+run.Deliveries.Count, published+run.Messages.Published
		if run.Good != nil {
			p.good.Add(run.Good.Ledger)
			if run.Good.Latency != nil && run.Good.Latency.Count > 0 {
				latencies = append(latencies, run.Good.Latency)
			}
		}
		if run.Poison.Ledger != nil {
			p.poison.Add(*run.Poison.Ledger)
		}
		p.restarting = max(p.restarting, restarting(run))
		if run.Harness.Saturated {
			p.ownDelay = max(p.ownDelay, run.Harness.OwnDelay())
		}
	}
	p.latency, p.deliveries = merge.Latencies(latencies), result.Ratio(deliveries, published)
	p.brokerCPU, p.publishes = brokerCPUOf(runs)
	return p
}

// restarting is the longest time for which a fault had a node down.
func restarting(run *result.Run) (seconds float64) {
	for _, f := range run.Faults {
		if f.Do == "broker-restart" || f.Do == "broker-kill" {
			seconds = max(seconds, run.EndOf(f)-f.At)
		}
	}
	return seconds
}

// brokerCPUOf is nil unless every run had the broker to itself, and an undisturbed machine.
func brokerCPUOf(runs []*result.Run) (each *float64, publishes int64) {
	var seconds float64
	for _, run := range runs {
		if run.Broker.Source != result.FromProcesses || run.Broker.CPUPerMessage == nil || run.Harness.Saturated {
			return nil, 0
		}
		seconds, publishes = seconds+*run.Broker.CPUPerMessage*float64(run.Publish.Count), publishes+run.Publish.Count
	}
	return new(seconds / float64(max(publishes, 1))), publishes
}

// rateLimit is how far up a sweep over a rate a variant held.
type rateLimit struct {
	upTo  float64       // 0 if not even the lowest rate held
	runs  []*result.Run // those up to there
	broke *result.Run   // the first that did not hold; nil if all did
}

// sweepsRate is false for the value max, which has no place among the numbers.
func sweepsRate(r *result.Run) bool {
	return r.Offered() > 0 && strings.HasSuffix("."+r.Sweep.Path, ".rate")
}

// rateLimitOf takes a rate to hold only if all lower ones did too.
func rateLimitOf(runs []*result.Run) *rateLimit {
	held, broke := HoldOf(slices.DeleteFunc(slices.Clone(runs), func(r *result.Run) bool { return !sweepsRate(r) })).UpTo()
	limit := &rateLimit{broke: broke}
	for _, step := range held {
		limit.upTo, limit.runs = step.Runs[0].Offered(), append(limit.runs, step.Runs...)
	}
	return limit
}

func (h *rateLimit) String() string {
	if h.broke == nil {
		return "holds up to " + perSecond(h.upTo) + " (the highest rate tried)"
	}
	limit := " (at " + perSecond(h.broke.Offered()) + " " + cmp.Or(judge.Strain(h.broke), "it "+judge.Reason(h.broke, checkText)) + ")"
	if h.upTo == 0 {
		return "holds no rate" + limit
	}
	return "holds up to " + perSecond(h.upTo) + limit
}

func perSecond(rate float64) string { return notation.RoundedRate(rate) + "/s" }
