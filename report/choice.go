package report

import (
	"cmp"
	"slices"

	"dlxbench/result"
)

// Choice builds the table that answers which strategy to use and what it costs: a row for
// each run. A column that no run measured is left out.
func Choice(r *result.Result) Table {
	if r.Tune != nil {
		return candidatesTable(r)
	}
	if r.Searched() {
		return capacityTable(r)
	}
	runs := grouped(r.Runs)
	poisoned := only(runs, func(r *result.Run) bool { return r.Poison.Deliveries > 0 })
	anyBlocked := slices.ContainsFunc(runs, wasBlocked)
	columns := slices.Concat([]Row{row("verdict", runs, RunVerdict), rankRow(r, runs)}, goodRows(pick(runs, goodOf)), []Row{
		row("goodput", runs, goodputCell),
		row("healthy p99", runs, HealthyP99),
		row("deliveries a message", runs, at("deliveries.amplification")),
		row("spent on poison", poisoned, at("poison.share")),
		row("waits late, p99", runs, latenessCell),
		row("recovery", runs, recovery),
		row("blocked", only(runs, func(*result.Run) bool { return anyBlocked }), blocked),
	}, fateRows(runs, messagesOf, "processed", "lost"))
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Messages.Duplicates > 0 }) {
		columns = append(columns, row("duplicates", runs, func(r *result.Run) string { return found(r, r.Messages.Duplicates) }))
	}
	return byRun(runs, Section{}, 0, append(columns, row("lost", runs, lostCell))...)
}

// Overview builds a table with a row for each run, for results too large to set side by
// side. Runs of one variant, and then of one sweep value, are kept together.
func Overview(r *result.Result) Table {
	section := Section{Title: "Runs", Note: "p99 is the latency of healthy messages; late p99 is that of the latest wait queue."}
	runs := grouped(r.Runs)
	always := []Row{
		row("goodput", runs, goodputCell), row("p99", runs, HealthyP99), row("late p99", runs, latenessCell),
		row("parked", runs, func(r *result.Run) string { return found(r, r.Messages.Parked) }),
		row("pending", runs, func(r *result.Run) string { return found(r, r.Messages.Pending) }),
		row("lost", runs, lostCell),
	}
	return byRun(runs, section, len(always), slices.Concat(always, goodRows(pick(runs, goodOf)), []Row{row("verdict", runs, RunVerdict)})...)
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
	return slices.Concat(result.GroupRuns(runs, func(run *result.Run) [2]string {
		return [2]string{run.Candidate(), cmp.Or(run.Sweep, &result.Sweep{}).Value}
	})...)
}
