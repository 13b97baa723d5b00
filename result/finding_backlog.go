package result

import (
	"fmt"
	"math"
	"slices"
)

// A backlog grows if it gains at least leastGain messages and gainShare of what is published.
const (
	leastGain = 10
	gainShare = 0.01
)

// BacklogGrowth is the rate at which a consumed work queue or a wait queue kept filling
// while publishers sent; false if it did not. It goes by the lowest depth of each third of
// the time, so that a spike which was worked off is no growth.
func (r *Run) BacklogGrowth(name string) (float64, bool) {
	q, from := r.Queues[name], 0.0
	unrecovered := slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Recovery == nil })
	switch {
	case len(r.Faults) > 0 && (q.Role == RoleWait || !unrecovered):
		return 0, false // the backlog of a fault shows in its recovery
	case q.Role == RoleWait && q.Fit != nil:
		from = q.Fit.From // until then it fills by design
	case q.Role != RoleWork || !r.consumed(name):
		return 0, false
	}
	third := (r.Window - from) / 3
	lowest, published := [3]int64{math.MaxInt64, math.MaxInt64, math.MaxInt64}, [3]float64{}
	for _, sample := range r.Series {
		if depth, polled := sample.Depth[name]; polled && sample.T > from && sample.T <= r.Window {
			part := min(max(int((sample.T-from)/third), 0), 2)
			lowest[part] = min(lowest[part], depth)
			published[part] += float64(sample.Published)
		}
	}
	gain := float64(lowest[2] - lowest[1])
	if slices.Max(lowest[:]) == math.MaxInt64 || lowest[1] < lowest[0] || gain < max(leastGain, gainShare*published[2]) {
		return 0, false
	}
	// The depth of a wait queue wanders by the root of itself, and rises with a ramp.
	if q.Role == RoleWait && (gain < 3*math.Sqrt(float64(lowest[2])) || lowest[1] == lowest[0] || published[2] > 1.2*published[0]) {
		return 0, false
	}
	return gain / third, true
}

func findBacklogGrowing(run *Run) []Finding {
	return perQueue(run, func(name string, q *Queue) string {
		rate, growing := run.BacklogGrowth(name)
		if !growing {
			return ""
		}
		fix := "Add consumers, or spend fewer deliveries on failures."
		if q.Role == RoleWait {
			fix = "More goes in than comes out: limit the retries."
		}
		return fmt.Sprintf("Queue %q kept filling while publishers sent, by about %s a second, so this load cannot be sustained. %s",
			name, roundedRate(rate), fix)
	})
}
