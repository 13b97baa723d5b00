package rank

import (
	"cmp"
	"math"

	"dlxbench/result"
)

// What noise can explain.
const (
	deviations       = 2    // of a count
	latencyShare     = 0.25 // of the better p99, or
	latencySeconds   = 0.02
	deliveriesShare  = 0.01
	roundingOfFloats = 1e-9
)

// What noise can explain of the broker's CPU. Like runs differ by over twice as much if the machine's load changes between them.
const (
	cpuTimes, cpuTimesIfRepeated = 3, 1.5
	cpuRepeats                   = 3
	cpuSeconds                   = 0.25 // over a whole run
)

// unmeasured puts a variant behind all that have the figure.
var unmeasured = math.Inf(1)

// criterion is one step of the order.
type criterion struct {
	compare func(a, b *contender) int // the better is the lesser
	ties    func(leader, other *contender) bool
}

var (
	byHold    = exactly(func(c *contender) float64 { return -cmp.Or(c.hold, &rateLimit{}).upTo })
	byVerdict = exactly(func(c *contender) float64 { return float64(c.worst.Verdict.Severity()) })
	// A few unknown ones are the publishes that a fault happened to catch unconfirmed.
	byGood       = byShare(unmeasured, func(p pool) (int64, int64) { return p.good.NotProcessed(), p.good.Published }, func(p pool) int64 { return p.good.Unknown })
	byPoison     = byShare(0, func(p pool) (int64, int64) { return p.poison.Discarded(), p.poison.Published }, func(pool) int64 { return 0 })
	byLatency    = byFigure(pool.p99, latenciesAlike)
	byDeliveries = byFigure(pool.deliveriesEach, func(leader, other pool) bool {
		return *other.deliveries <= *leader.deliveries*(1+deliveriesShare)+roundingOfFloats
	})

	criteria = []*criterion{byHold, byVerdict, byGood, byPoison, byLatency, byDeliveries, byBrokerCPU}
)

// byBrokerCPU only breaks a tie, so a variant without the figure is not put behind.
var byBrokerCPU = func() *criterion {
	c := byFigure(pool.brokerCPUEach, func(leader, other pool) bool {
		return (*other.brokerCPU-*leader.brokerCPU)*float64(other.publishes)/float64(other.runs) <= cpuSeconds
	})
	withinNoise := c.ties
	c.ties = func(leader, other *contender) bool {
		times := float64(cpuTimes)
		if min(len(leader.repeats), len(other.repeats)) >= cpuRepeats {
			times = cpuTimesIfRepeated
		}
		return other.brokerCPU == nil || *other.brokerCPU <= times*leader.brokerCPUEach() || withinNoise(leader, other)
	}
	return c
}()

// p99 takes a lower bound for no figure at all, so that it never wins: the truth may be any amount worse.
func (p pool) p99() float64 {
	if p.latency == nil || p.latency.LowerBound(p.latency.P99) {
		return unmeasured
	}
	return p.latency.P99
}

func (p pool) deliveriesEach() float64 { return *cmp.Or(p.deliveries, &unmeasured) }

func (p pool) brokerCPUEach() float64 { return *cmp.Or(p.brokerCPU, &unmeasured) }

func latenciesAlike(leader, other pool) bool {
	// How long a node takes to start is the machine's doing, and every message behind it waits as long.
	notTheirs := max(leader.ownDelay, other.ownDelay) + max(other.restarting-leader.restarting, 0)
	return other.p99()-leader.p99() <= max(latencyShare*leader.p99(), latencySeconds)+notTheirs+roundingOfFloats
}

func exactly(value func(*contender) float64) *criterion {
	return &criterion{
		compare: func(a, b *contender) int { return cmp.Compare(value(a), value(b)) },
		ties:    func(a, b *contender) bool { return value(a) == value(b) },
	}
}

// byFigure ties measured figures that are alike, or whose repeats overlap.
func byFigure(value func(pool) float64, alike func(leader, other pool) bool) *criterion {
	c := exactly(func(c *contender) float64 { return value(c.pool) })
	c.ties = func(leader, other *contender) bool {
		if value(other.pool) == unmeasured {
			return value(leader.pool) == unmeasured
		}
		leaderLow, leaderHigh := leader.spread(value)
		otherLow, otherHigh := other.spread(value)
		return alike(leader.pool, other.pool) || otherLow <= leaderHigh && leaderLow <= otherHigh
	}
	return c
}

// spread is the range of a figure over the repeats that measured it.
func (c *contender) spread(value func(pool) float64) (low, high float64) {
	low, high = value(c.pool), value(c.pool)
	for _, repeat := range c.repeats {
		if v := value(repeat); v != unmeasured {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}

// byShare compares counts as shares, since variants may publish different numbers. ofNothing is the share where none were published.
func byShare(ofNothing float64, count func(pool) (part, whole int64), byChance func(pool) int64) *criterion {
	share := func(p pool) float64 { return *cmp.Or(result.Ratio(count(p)), &ofNothing) }
	c := byFigure(share, func(leader, other pool) bool {
		a, ofA := count(leader)
		b, ofB := count(other)
		both := float64(a+b) / float64(ofA+ofB)
		return share(other)-share(leader) <= deviations*math.Sqrt(both*(1-both)*(1/float64(ofA)+1/float64(ofB)))
	})
	withinNoise := c.ties
	c.ties = func(leader, other *contender) bool {
		if some, whole := count(other.pool); share(leader.pool) == 0 && (whole == 0 || some > byChance(other.pool)) { // none against some is never noise
			return share(other.pool) == 0
		}
		return withinNoise(leader, other)
	}
	return c
}
