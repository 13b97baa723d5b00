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
	columns := []Row{
		row("verdict", runs, RunVerdict),
		rankRow(r, runs),
		row("good not processed", goods, notProcessed),
		row("good p99", goods, goodP99),
		row("goodput", runs, goodputCell),
		row("healthy p99", runs, HealthyP99),
		row("deliveries a message", runs, func(r *result.Run) string { return Optional(r.Deliveries.Amplification, Number) }),
		row("spent on poison", poisoned, func(r *result.Run) string { return Optional(r.Poison.Share, Share) }),
		row("waits late, p99", runs, latenessCell),
		row("recovery", runs, recovery),
		row("blocked", only(runs, func(*result.Run) bool { return anyBlocked }), blocked),
	}
	columns = append(columns, fateRows(runs, messagesOf, "processed", "lost")...)
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Messages.Duplicates > 0 }) {
		columns = append(columns, row("duplicates", runs, func(r *result.Run) string { return found(r, r.Messages.Duplicates) }))
	}
	return byRun(runs, Section{}, 0, append(columns, row("lost", runs, lostCell))...)
}
