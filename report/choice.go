package report

import (
	"slices"

	"dlxbench/result"
)

// Choice builds the table that answers which strategy to use and what it costs: a row for
// each run. A column that no run measured is left out.
func Choice(r *result.Result) Table {
	if r.Searched() {
		return capacityTable(r)
	}
	runs := grouped(r.Runs)
	poisoned := only(runs, func(r *result.Run) bool { return r.Poison.Deliveries > 0 })
	goods := pick(runs, goodOf)
	anyBlocked := slices.ContainsFunc(runs, wasBlocked)
	fate := func(name string, count func(result.Ledger) int64) Row {
		for _, run := range runs {
			if count(run.Messages) > 0 {
				return row(name, runs, func(r *result.Run) string { return found(r, count(r.Messages)) })
			}
		}
		return Row{}
	}
	columns := []Row{
		row("verdict", runs, RunVerdict),
		rankRow(r, runs),
		row("good not processed", goods, notProcessed),
		row("good p99", goods, goodP99),
		row("goodput", runs, goodputCell),
		row("healthy p99", runs, HealthyP99),
		row("deliveries a message", runs, func(r *result.Run) string { return Optional(r.Deliveries.Amplification, Number) }),
		row("spent on poison", poisoned, func(r *result.Run) string { return Optional(r.Poison.Share, Share) }),
		row("waits late, p99", runs, func(r *result.Run) string { return Optional(WorstLateness(r), Seconds) }),
		row("recovery", runs, recovery),
		row("blocked", only(runs, func(*result.Run) bool { return anyBlocked }), blocked),
		fate("parked", func(m result.Ledger) int64 { return m.Parked }),
		fate("pending", func(m result.Ledger) int64 { return m.Pending }),
		fate("dropped", func(m result.Ledger) int64 { return m.Dropped }),
		fate("refused", func(m result.Ledger) int64 { return m.Refused }),
		fate("unknown", func(m result.Ledger) int64 { return m.Unknown }),
		fate("duplicates", func(m result.Ledger) int64 { return m.Duplicates }),
		row("lost", runs, func(r *result.Run) string { return Optional(r.Lost(), Count) }),
	}
	labels := Label(r.Runs)
	table := Table{Sections: []Section{{Rows: make([]Row, len(runs))}}}
	rows := table.Sections[0].Rows
	for i, run := range runs {
		rows[i].Label = labels[run]
	}
	for _, column := range columns {
		if column.measured() {
			table.Columns = append(table.Columns, column.Label)
			for i, cell := range column.Cells {
				rows[i].Cells = append(rows[i].Cells, cell)
			}
		}
	}
	return table
}
