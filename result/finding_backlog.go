package result

import "slices"

const (
	// A depth wanders by this many messages, or by this many seconds of its consumers' work if that is more.
	noiseMessages = 20
	noiseSeconds  = 0.1
	// trendSamples gives each quarter of a window two depths.
	trendSamples = 8
	// trendSeconds is the shortest fit that is believed without a series.
	trendSeconds = 5
)

// BacklogGrowth tells whether a work or wait queue with consumers kept getting deeper
// while publishers sent, beyond noise, and by how many messages a second.
func (r *Run) BacklogGrowth(queue string) (perSecond float64, growing bool) {
	q, consumed, attempts := r.Queues[queue], false, int64(0)
	for _, c := range r.Consumers {
		if c.Queue == queue {
			consumed, attempts = true, attempts+c.Attempts
		}
	}
	if q == nil || q.Role == RoleDead || !consumed || r.Window <= 0 {
		return 0, false
	}
	// Only messages that leave count: the attempts of a poison loop would hide its backlog.
	noise := max(noiseMessages, noiseSeconds*float64(min(attempts, r.Messages.Published))/max(r.Elapsed, r.Window))
	fitted := q.Growth != nil && q.Fit != nil
	if len(r.Series) == 0 {
		if fitted && q.Fit.To-q.Fit.From >= trendSeconds && *q.Growth*(q.Fit.To-q.Fit.From) > 2*noise && q.Depth != nil && float64(*q.Depth) > 2*noise {
			return *q.Growth, true
		}
		return 0, false
	}
	if fitted {
		if times, depths := r.depthsSince(queue, q.Fit.From); len(depths) >= trendSamples {
			if slope, rising := keepsRising(times, depths, noise); !rising || *q.Growth <= 0 {
				return slope, rising
			}
			return *q.Growth, true
		}
	}
	from := 0.0
	if q.Role == RoleWait && q.TTL != nil {
		from = *q.TTL // it fills until then, by design
	}
	times, depths := r.depthsSince(queue, from)
	return keepsRising(times, depths, noise)
}

func (r *Run) depthsSince(queue string, from float64) (times, depths []float64) {
	for _, sample := range r.Series {
		if depth, polled := sample.Depth[queue]; polled && sample.T >= from && sample.T <= r.Window {
			times, depths = append(times, sample.T), append(depths, float64(depth))
		}
	}
	return times, depths
}

// keepsRising compares the lowest depths of the last three quarters, which neither a spike nor a single step raises twice.
func keepsRising(times, depths []float64, noise float64) (slope float64, rising bool) {
	n := len(depths)
	if n < trendSamples {
		return 0, false
	}
	second, third, last := slices.Min(depths[n/4:n/2]), slices.Min(depths[n/2:3*n/4]), slices.Min(depths[3*n/4:])
	if third-second <= noise/2 || last-third <= noise/2 {
		return 0, false
	}
	return (last - second) / (times[3*n/4] - times[n/4]), true
}

func findBacklogGrowing(run *Run) []Finding {
	var found ranking
	index, told := exitsOf(run), map[string]bool{}
	for _, c := range run.Consumers {
		if told[c.Queue] {
			continue
		}
		told[c.Queue] = true
		growth, growing := run.BacklogGrowth(c.Queue)
		if !growing {
			continue
		}
		peak, fix := "", "Add consumers, shorten their work or lower the rate."
		if deepest := run.Queues[c.Queue].MaxDepth; deepest != nil {
			peak = ", to " + comma(*deepest)
		}
		if loopsPoison(run, index, c) || counterStuck(c) || lastStepReturns(run, index, c) {
			fix = "End the endless retries first, since their messages never leave."
		}
		found.add(c.Queue, growth, "The consumers of %q do not keep up: its depth rose by %s/s while publishers sent%s. %s", c.Queue, roundedRate(growth), peak, fix)
	}
	return found.worstFirst()
}
