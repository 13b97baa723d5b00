package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

const (
	// A backlog grows if it gains at least leastGain messages and gainShare of what is published.
	leastGain = 10
	gainShare = 0.01
	// Handlers that are busy for alwaysBusy of the time never catch up, so there any gain counts.
	alwaysBusy    = 0.97
	leastBusyGain = 2
	// leastCalm is the shortest time between faults, in seconds, in which growth can be told.
	leastCalm = 3
)

// backlogGrowth is the rate at which a consumed queue or a wait queue kept filling while publishers
// sent, and whether it did so in a time that no fault explains. The rate is 0 if it did not.
func (r *Run) backlogGrowth(name string) (rate float64, calm bool) {
	q := r.Queues[name]
	depth := func(s Sample) (int64, bool) { depth, known := s.Depth[name]; return depth, known }
	switch {
	case q.Role == RoleWait && q.Fit != nil && len(r.Faults) == 0:
		return r.growth(name, depth, q.Fit.From, r.Window), true // until then it fills by design
	case q.Role != RoleWork || !r.consumed(name):
		return 0, false
	case len(r.Faults) == 0:
		return r.growth(name, depth, 0, r.Window), true
	}
	first, last := r.Window, 0.0
	for _, f := range r.Faults {
		first, last = min(first, f.At), max(last, *cmp.Or(f.End, &r.Window))
	}
	if first >= leastCalm {
		rate = r.growth(name, depth, 0, first)
	}
	// After a fault, retries and overdue publishes move here from elsewhere, so the whole must grow too.
	if rate == 0 && r.Window-last >= leastCalm && r.growth(name, r.wholeBacklog(), last, r.Window) > 0 {
		rate = r.growth(name, depth, last, r.Window)
	}
	if rate == 0 && slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Recovery == nil }) {
		return r.growth(name, depth, 0, r.Window), false
	}
	return rate, true
}

// wholeBacklog reads, from each sample in turn, all that is overdue or in a work or wait queue.
func (r *Run) wholeBacklog() func(Sample) (int64, bool) {
	var overdue float64
	return func(s Sample) (int64, bool) {
		if s.Offered != nil {
			overdue += *s.Offered - float64(s.Published)
		}
		total := int64(overdue)
		for name, depth := range s.Depth {
			if q := r.Queues[name]; q != nil && q.Role != RoleDead {
				total += depth
			}
		}
		return total, len(s.Depth) > 0
	}
}

// growth goes by the lowest depth of each third of the time, so that a spike which was worked off is no growth.
func (r *Run) growth(name string, depthIn func(Sample) (int64, bool), from, to float64) float64 {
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
	case q.Role == RoleWait && (lowest[1] == lowest[0] || published[2] > 1.2*published[0]):
		return 0 // its depth rises with a ramp
	case q.Role == RoleWait:
		least = max(least, 3*math.Sqrt(float64(lowest[2]))) // and wanders by the root of itself
	case q.Load == PoissonLoad:
		least = max(least, math.Sqrt(published[2]))
	case lowest[1] > lowest[0] && len(r.Faults) == 0 && !slices.ContainsFunc(r.Consumers, func(c Consumer) bool { return c.Queue == name && c.Busy < alwaysBusy }):
		least = leastBusyGain
	}
	if gain < least {
		return 0
	}
	return gain / third
}

func findBacklogGrowing(run *Run) (findings []Finding) {
	for name, q := range run.QueuesInOrder() {
		rate, calm := run.backlogGrowth(name)
		if rate == 0 {
			continue
		}
		finding := Finding{Queue: name, paths: []string{"queues[" + name + "].growth", "queues[*].growth"}}
		fix := "Add consumers, or spend fewer deliveries on failures."
		if q.Role == RoleWait {
			fix = "More goes in than comes out: limit the retries."
		} else if calm && q.Load != "" {
			finding.Verdict = Fail
		}
		finding.Message = fmt.Sprintf("Queue %q kept filling while publishers sent, by about %s a second, so this load cannot be sustained. %s", name, roundedRate(rate), fix)
		findings = append(findings, finding)
	}
	return findings
}
