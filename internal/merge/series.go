package merge

import (
	"math"
	"reflect"

	"dlxbench/result"
)

// series puts the shards' samples on one grid. A percentile is the
// highest of the shards', since an interval has no histogram.
func (m *merger) series(flows int, places [][]int) []result.Sample {
	var end float64
	width := result.SampleInterval
	for _, run := range m.shards {
		if n := len(run.Series); n > 0 {
			end = max(end, run.offset+run.Series[n-1].T)
			for run.Series[0].Span > 1.5*width && n > result.MaxSamples/2 {
				width *= 2
			}
		}
	}
	for end/width > result.MaxSamples-2 {
		width *= 2
	}
	var grid []result.Sample
	var aligned [][]result.Sample
	for i, run := range m.shards {
		own := make([]result.Sample, int(end/width)+2)
		last := -1
		for _, sample := range run.Series {
			// A sample goes where its middle falls, after shifting its shard by whole samples.
			shift := math.Round(run.offset/result.SampleInterval) * result.SampleInterval
			last = min(max(int((shift+sample.T-sample.Span/2)/width), 0), len(own)-1)
			renumbered := make([]int64, flows)
			for flow, count := range sample.Flows[:min(len(sample.Flows), len(places[i]))] {
				renumbered[places[i][flow]] += count
			}
			sample.Flows = renumbered
			own[last] = own[last].Join(sample)
		}
		for len(grid) <= last {
			grid = append(grid, result.Sample{})
		}
		aligned = append(aligned, own[:last+1])
	}
	depths := make([]map[string]int64, len(aligned))
	for at := range grid {
		parts := make([]part, len(aligned))
		for i, own := range aligned {
			// A shard with no sample here still has what it last had in its queues.
			sample := result.Sample{Depth: depths[i]}
			if at < len(own) && own[at].Span > 0 {
				sample, depths[i] = own[at], own[at].Depth
			}
			parts[i] = part{reflect.ValueOf(sample), m.shards[i]}
		}
		m.join(reflect.ValueOf(&grid[at]).Elem(), parts, "")
		grid[at].T, grid[at].Span = float64(at+1)*width, width
	}
	return grid
}
