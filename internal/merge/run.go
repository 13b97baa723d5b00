package merge

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"dlxbench/result"
)

// shard is one shard's run, and how long after the earliest it started.
type shard struct {
	*result.Run
	offset float64
}

// merger joins one run of several shards.
type merger struct {
	shards []shard
	window float64
	err    error
}

func mergeRuns(runs []*result.Run) (*result.Run, error) {
	var m merger
	var parts []part
	var bytes float64
	out := *slices.MinFunc(runs, func(a, b *result.Run) int { return a.Started.Compare(b.Started) })
	for _, run := range runs {
		s := shard{run, run.Started.Sub(out.Started).Seconds()}
		m.shards, parts = append(m.shards, s), append(parts, part{reflect.ValueOf(*run), s})
		m.window, out.StartSkew = max(m.window, s.offset+run.Window), max(out.StartSkew, s.offset)
		bytes += run.Publish.MeanSize * float64(run.Publish.Count)
	}
	m.join(reflect.ValueOf(&out).Elem(), parts, "")
	slices.SortFunc(out.Attempts, func(a, b result.Attempts) int { return cmp.Compare(a.From, b.From) })
	slices.SortStableFunc(out.Faults, func(a, b result.Fault) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Do, b.Do)) })

	// The derived fields, but for those that the judge fills in.
	out.Publish.MeanSize = bytes / float64(max(out.Publish.Count, 1))
	out.Deliveries.Amplification = result.Ratio(out.Deliveries.Count, out.Messages.Published)
	out.Poison.Share = result.Ratio(out.Poison.Deliveries, out.Deliveries.Count)
	if out.Harness.CPUPerDelivery = nil; out.Deliveries.Count > 0 {
		out.Harness.CPUPerDelivery = new(out.Harness.CPU / float64(out.Deliveries.Count))
	}
	m.brokerCost(&out)
	places := m.places(out.Flows)
	out.Losses, out.Series = m.losses(places), m.series(len(out.Flows), places)
	for name, q := range out.Queues {
		if q.MaxDepth != nil { // the shards' peaks need not coincide
			q.MaxDepth = new(*cmp.Or(q.Depth, new(int64)))
			for _, sample := range out.Series {
				*q.MaxDepth = max(*q.MaxDepth, sample.Depth[name])
			}
		}
		if q.Fit = m.fit(name); q.Fit == nil {
			q.Growth = nil
		}
	}
	return &out, m.err
}

// places maps each shard's numbers for its flows to the joined ones, since a shard numbers those that it discovers.
func (m *merger) places(joined []result.Flow) [][]int {
	index, places := map[string]int{}, make([][]int, len(m.shards))
	for i, flow := range joined {
		index[keyOf(reflect.ValueOf(flow))] = i
	}
	for i, s := range m.shards {
		for _, flow := range s.Flows {
			places[i] = append(places[i], index[keyOf(reflect.ValueOf(flow))])
		}
	}
	return places
}

func (m *merger) losses(places [][]int) (losses []result.Loss) {
	lost := map[int]int64{}
	for i, s := range m.shards {
		for _, loss := range s.Losses {
			if loss.Flow >= 0 && loss.Flow < len(places[i]) {
				lost[places[i][loss.Flow]] += loss.Count
			}
		}
	}
	for _, flow := range slices.Sorted(maps.Keys(lost)) {
		losses = append(losses, result.Loss{Flow: flow, Count: lost[flow]})
	}
	return losses
}

// fit adds the shards' lines over the time that they all cover; nil if there is none.
func (m *merger) fit(name string) *result.Fit {
	out := result.Fit{To: m.window}
	for _, run := range m.shards {
		q := run.Queues[name]
		if q == nil || q.Fit == nil || q.Growth == nil {
			return nil
		}
		out.From, out.To = max(out.From, run.offset+q.Fit.From), min(out.To, run.offset+q.Fit.To)
	}
	if out.To <= out.From {
		return nil
	}
	for _, run := range m.shards {
		q := run.Queues[name]
		out.Depth += q.Fit.Depth + *q.Growth*(out.From-run.offset-q.Fit.From)
	}
	return &out
}
