package merge

import (
	"math"

	"dlxbench/result"
)

// series puts the shards' samples on one grid. Counts and depths add up; a percentile is the
// highest of the shards', since an interval has no histogram.
func (m *merger) series(flows int, places [][]int) []result.Sample {
	var end float64
	width := result.SampleInterval
	for i, run := range m.runs {
		if n := len(run.Series); n > 0 {
			end = max(end, m.offsets[i]+run.Series[n-1].T)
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
	for i, run := range m.runs {
		own := make([]result.Sample, int(end/width)+2)
		last := -1
		for _, sample := range run.Series {
			// A sample goes where its middle falls, after shifting its shard by whole samples.
			shift := math.Round(m.offsets[i]/result.SampleInterval) * result.SampleInterval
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
	for _, own := range aligned {
		var depth map[string]int64
		for at := range grid {
			var sample result.Sample
			if at < len(own) && own[at].Span > 0 {
				sample, depth = own[at], own[at].Depth
			}
			// A shard with no sample here still has what it last had in its queues.
			total := byName(grid[at].Depth, depth, func(a, b int64) int64 { return a + b })
			blocked := max(grid[at].Blocked, sample.Blocked)
			grid[at] = grid[at].Join(sample)
			grid[at].T, grid[at].Span, grid[at].Depth, grid[at].Blocked = float64(at+1)*width, width, total, blocked
		}
	}
	return grid
}
