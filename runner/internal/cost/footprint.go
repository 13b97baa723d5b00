package cost

import (
	"math"
	"slices"

	"dlxbench/result"
	"dlxbench/runner/internal/meter"
	"dlxbench/scenarios"
)

// What it takes to put the broker's growth down to one queue.
const (
	leastReadings    = 5
	leastCorrelation = 0.95
	leastShare       = 0.9 // of the rise of all depths
	// Memory moves by tens of MiB with garbage collection alone, and a queue's files grow in steps.
	leastMemoryRise, leastDiskRise = 64 << 20, 1 << 20
	// The write-ahead log holds all that passes through quorum queues, in memory and on disk, until
	// it has this size. Before it has turned over twice, its growth would pass for a queue's.
	walSize = 512 << 20
)

// Footprints gives a dead-letter or wait queue of a finished run what it takes of the broker, if the series shows that.
func (r *Recording) Footprints(run *result.Run) {
	if r == nil || r.sharesBroker() || !undisturbed(run) {
		return
	}
	var room reading // on a cluster the sums do not tell which node fills first
	if len(r.nodes) == 1 && !r.nodes[0].partial {
		room = r.nodes[0].last
	}
	for name, q := range run.Queues {
		if _, growing := run.Outlook(name); growing && q.Role == result.RoleDead || q.Role == result.RoleWait {
			q.Memory = footprint(run, name, func(s *result.BrokerSample) *int64 { return s.Memory }, leastMemoryRise, room.memoryRoom)
			q.Disk = footprint(run, name, func(s *result.BrokerSample) *int64 { return s.Disk }, leastDiskRise, room.diskRoom)
		}
	}
}

// undisturbed is false if something other than a backlog moves the broker's memory and disk.
func undisturbed(run *result.Run) bool {
	for _, q := range run.Queues {
		if q.Type == string(scenarios.Quorum) && float64(run.Publish.Count)*run.Publish.MeanSize < 2*walSize {
			return false
		}
	}
	return !slices.ContainsFunc(run.Faults, func(f result.Fault) bool { return scenarios.FaultKind(f.Do).OnBroker() })
}

func footprint(run *result.Run, name string, used func(*result.BrokerSample) *int64, leastRise float64, room *int64) *result.Footprint {
	q := run.Queues[name]
	from, to := 0.0, run.Window // a wait queue has no fit while it fills by design
	if q.Role == result.RoleDead {
		from, to = q.Fit.From, q.Fit.To
	}
	var times, depths, others, bytes []float64
	for _, s := range run.Series {
		depth, polled := s.Depth[name]
		if !polled || s.T < from || s.T > to || s.Broker == nil || used(s.Broker) == nil {
			continue
		}
		// A figure stands in the series until it is read again; only its first sample has the depth that goes with it.
		if now := float64(*used(s.Broker)); len(bytes) == 0 || now != bytes[len(bytes)-1] {
			rest := -depth
			for _, d := range s.Depth {
				rest += d
			}
			times, depths = append(times, s.T), append(depths, float64(depth))
			others, bytes = append(others, float64(rest)), append(bytes, now)
		}
	}
	if len(bytes) <= leastReadings {
		return nil
	}
	times, depths, others, bytes = times[1:], depths[1:], others[1:], bytes[1:] // the first may have been read earlier
	each, correlation := meter.Regress(depths, bytes)
	alongside, _ := meter.Regress(depths, others)
	growth, _ := meter.Regress(times, depths)
	rise := each * (slices.Max(depths) - slices.Min(depths))
	if growth > 0 && correlation >= leastCorrelation && rise >= leastRise && 1/(1+math.Abs(alongside)) >= leastShare {
		return &result.Footprint{PerMessage: math.Round(each), AlarmIn: alarmIn(run, q, growth, each, room)}
	}
	return nil
}

// alarmIn is nil for a queue that stops growing first, and after a fault, since what that parked is no trend.
func alarmIn(run *result.Run, q *result.Queue, growth, each float64, room *int64) *float64 {
	if room == nil || q.MaxDepth == nil || len(run.Faults) > 0 {
		return nil
	}
	more := float64(max(*room, 0)) / each
	seconds, full := more/growth, run.FullAt(q)
	expires := q.TTL == nil && q.Role == result.RoleWait || q.TTL != nil && *q.TTL < run.Window+seconds
	if expires || full > 0 && !q.OverLimit() && full < float64(*q.MaxDepth)+more {
		return nil
	}
	return new(math.Round(seconds))
}
