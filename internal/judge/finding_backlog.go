package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

const (
	// A backlog grows if it gains at least leastGain messages and gainShare of what is published.
	leastGain = 10
	gainShare = 0.01
	// Handlers that are busy for alwaysBusy of the time never catch up, so there any gain counts.
	alwaysBusy    = 0.97
	leastBusyGain = 2
	// A fault has its effect for this long after its end, in seconds; longer if clients must connect again.
	faultTail, reconnectTail = 0.25, 1.25
)

// backlogGrowth is the rate at which a consumed queue or a wait queue kept filling while publishers
// sent, and whether no fault explains that. The rate is 0 if it did not.
func (r evidence) backlogGrowth(name string) (rate float64, unexplained bool) {
	q := r.Queues[name]
	handlers := sum(r.consumersOf(name), func(c result.Consumer) int64 { return int64(c.Handlers) })
	waiting := func(s result.Sample) (int64, bool) {
		depth, known := s.Depth[name]
		return max(depth-handlers, 0), known
	}
	faults := slices.DeleteFunc(slices.Clone(r.Faults), func(f result.Fault) bool {
		c := r.Consumer(f.Target)
		return c != nil && c.Queue != name && !r.publishes(f.Target) || c == nil && f.Target != "" && f.Do == "network-delay"
	})
	switch {
	case !r.consumed(name):
		if q.Role == result.RoleWait && q.Fit != nil && len(r.Faults) == 0 {
			return r.growth(name, waiting, q.Fit.From, r.Window), true // until then it fills by design
		}
		return 0, false
	case len(faults) == 0:
		return r.growth(name, waiting, 0, r.Window), true
	}
	rate = r.growth(name, r.withAllOnItsWay(waiting), 0, r.Window)
	if unexplained = r.growsBetween(faults, r.withAllOnItsWay(waiting)); unexplained || slices.ContainsFunc(faults, func(f result.Fault) bool { return f.Recovery == nil }) {
		return rate, unexplained
	}
	return 0, false // the backlog of a fault shows in its recovery
}

// withAllOnItsWay adds, for each sample in turn, the retries and overdue publishes that a fault holds back.
func (r evidence) withAllOnItsWay(depthIn func(result.Sample) (int64, bool)) func(result.Sample) (int64, bool) {
	var overdue float64
	return func(s result.Sample) (int64, bool) {
		if s.Offered != nil {
			overdue += *s.Offered - float64(s.Published)
		}
		total, known := depthIn(s)
		for name, depth := range s.Depth {
			if q := r.Queues[name]; q != nil && q.Role == result.RoleWait {
				total += depth
			}
		}
		return total + int64(overdue), known
	}
}

// growsBetween tells whether a backlog gained in both halves of the time that the faults left alone.
func (r evidence) growsBetween(faults []result.Fault, depthIn func(result.Sample) (int64, bool)) bool {
	var gains []int64
	var calm float64
	last, lastKnown := int64(0), true
	for _, s := range r.Series {
		depth, known := depthIn(s)
		disturbed := slices.ContainsFunc(faults, func(f result.Fault) bool {
			tail := reconnectTail
			if slices.Contains([]string{"consumer-pause", "consumer-slow", "dependency-outage", "network-delay"}, f.Do) {
				tail = faultTail
			}
			return s.T > f.At && s.T-s.Span < *cmp.Or(f.End, &r.Window)+tail
		})
		if known && lastKnown && !disturbed && s.T <= r.Window {
			gains, calm = append(gains, depth-last), calm+s.Span
		}
		last, lastKnown = depth, known
	}
	total := func(gains []int64) int64 { return sum(gains, func(gain int64) int64 { return gain }) }
	return calm >= r.Window/4 && min(total(gains[:len(gains)/2]), total(gains[len(gains)/2:])) >= leastGain
}

// growth goes by the lowest depth of each third of the time, so that a spike which was worked off is no growth.
func (r evidence) growth(name string, depthIn func(result.Sample) (int64, bool), from, to float64) float64 {
	q, third := r.Queues[name], (to-from)/3
	lowest, published := [3]int64{math.MaxInt64, math.MaxInt64, math.MaxInt64}, [3]float64{}
	for _, sample := range r.Series {
		if depth, known := depthIn(sample); known && sample.T > from && sample.T <= to {
			part := min(max(int((sample.T-from)/third), 0), 2)
			lowest[part] = min(lowest[part], depth)
			published[part] += float64(sample.Published)
		}
	}
	if slices.Max(lowest[:]) == math.MaxInt64 || lowest[1] < lowest[0] {
		return 0
	}
	gain, least := float64(lowest[2]-lowest[1]), max(leastGain, gainShare*published[2])
	switch {
	case q.Role == result.RoleWait && (lowest[1] == lowest[0] || published[2] > 1.2*published[0]):
		return 0 // its depth rises with a ramp
	case q.Role == result.RoleWait:
		least = max(least, 3*math.Sqrt(float64(lowest[2]))) // and wanders by the root of itself
	case q.Load == result.PoissonLoad:
		least = max(least, math.Sqrt(published[2]))
	case lowest[1] > lowest[0] && len(r.Faults) == 0 && !slices.ContainsFunc(r.consumersOf(name), func(c result.Consumer) bool { return c.Busy < alwaysBusy }):
		least = leastBusyGain
	}
	for _, c := range r.consumersOf(name) {
		if c.Busy < alwaysBusy { // a few slow messages leave a pile that handlers with time to spare work off
			least = max(least, c.Variation*math.Sqrt(published[2]))
		}
	}
	if gain < least {
		return 0
	}
	return gain / third
}

func findBacklogGrowing(run evidence) (findings []finding) {
	for name, q := range run.QueuesInOrder() {
		rate, unexplained := run.backlogGrowth(name)
		if rate == 0 {
			continue
		}
		f := finding{Queue: name, paths: []string{"queues[" + name + "].growth", "queues[*].growth"}}
		fix := "Add consumers, or spend fewer deliveries on failures."
		if !run.consumed(name) {
			fix = "More goes in than comes out: limit the retries."
		} else if unexplained && q.Load != "" {
			f.Verdict = result.Fail
		}
		f.Message = fmt.Sprintf("Queue %q kept filling while publishers sent, by about %s a second, so this load cannot be sustained. %s", name, notation.RoundedRate(rate), fix)
		findings = append(findings, f)
	}
	return findings
}
