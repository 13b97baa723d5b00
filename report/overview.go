package report

import (
	"cmp"
	"slices"

	"dlxbench/result"
)

// Overview builds a table with a row for each run, for results too large to set side by
// side. Runs of one variant, and then of one sweep value, are kept together.
func Overview(r *result.Result) Table {
	labels := Label(r.Runs)
	section := Section{Title: "Runs", Note: "p99 is the latency of healthy messages; late p99 is that of the latest wait queue."}
	runs := grouped(r.Runs)
	columns := []string{"goodput", "p99", "late p99", "parked", "pending", "lost"}
	good := slices.DeleteFunc(goodRows(pick(runs, goodOf)), func(figure Row) bool { return !figure.measured() })
	for _, figure := range good {
		columns = append(columns, figure.Label)
	}
	for i, run := range runs {
		cells := []string{
			goodputCell(run), HealthyP99(run), Optional(WorstLateness(run), Seconds),
			found(run, run.Messages.Parked), found(run, run.Messages.Pending), Optional(run.Lost(), Count),
		}
		for _, figure := range good {
			cells = append(cells, figure.Cells[i])
		}
		section.Rows = append(section.Rows, Row{labels[run], append(cells, RunVerdict(run))})
	}
	return Table{Columns: append(columns, "verdict"), Sections: []Section{section}}
}

// WorstLateness is the highest p99 of lateness among a run's queues, or nil.
func WorstLateness(run *result.Run) *float64 {
	var worst *float64
	for _, delay := range run.Delays {
		if hasSamples(delay.Late) && (worst == nil || delay.Late.P99 > *worst) {
			worst = &delay.Late.P99
		}
	}
	return worst
}

// grouped puts the broker versions and repeats of each variant and sweep value next to each other.
func grouped(runs []*result.Run) []*result.Run {
	type point struct{ variant, value string }
	first, rank := map[point]int{}, map[*result.Run]int{}
	for i, run := range runs {
		at := point{run.Variant, cmp.Or(run.Sweep, &result.Sweep{}).Value}
		first[at] = cmp.Or(first[at], i+1)
		rank[run] = first[at]
	}
	return slices.SortedStableFunc(slices.Values(runs), func(a, b *result.Run) int { return cmp.Compare(rank[a], rank[b]) })
}
