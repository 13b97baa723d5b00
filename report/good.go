package report

import (
	"slices"

	"dlxbench/result"
)

func goodOf(run *result.Run) *result.Good { return run.Good }

// goodLedger is nil before the census, and in a result of an earlier release.
func goodLedger(run *result.Run) *result.Ledger {
	if run.Good == nil {
		return nil
	}
	return &run.Good.Ledger
}

func poisonLedger(run *result.Run) *result.Ledger { return run.Poison.Ledger }

func notProcessed(good *result.Good) string { return Count(good.NotProcessed()) }

func goodP99(good *result.Good) string { return latencyP99(good.Latency) }

func latencyP99(l *result.Latency) string {
	if l == nil || l.Count == 0 {
		return NotMeasured
	}
	return Latency(l, l.P99)
}

// goodRows are the two figures of good messages that a choice rests on.
func goodRows(goods []*result.Good) []Row {
	return []Row{row("good not processed", goods, notProcessed), row("good p99", goods, goodP99)}
}

func goodSection(runs []*result.Run) Section {
	goods := pick(runs, goodOf)
	return Section{Title: "Good messages (all but poison)", Rows: slices.Concat(
		[]Row{
			row("published", goods, func(g *result.Good) string { return Count(g.Published) }),
			row("not processed", goods, notProcessed),
		},
		fateRows(runs, goodLedger, "processed"),
		[]Row{row("p99, retries included", goods, goodP99)},
	)}
}

// fateRows has a row for each fate that some run met, except those that the section gives otherwise.
func fateRows(runs []*result.Run, ledgerOf func(*result.Run) *result.Ledger, except ...string) (rows []Row) {
	runs = only(runs, func(r *result.Run) bool { return ledgerOf(r) != nil })
	for i, fate := range (result.Ledger{}).Fates() {
		count := func(r *result.Run) int64 { return ledgerOf(r).Fates()[i].Count }
		if !slices.Contains(except, fate.Name) && slices.ContainsFunc(runs, func(r *result.Run) bool { return r != nil && count(r) > 0 }) {
			rows = append(rows, row(fate.Name, runs, func(r *result.Run) string { return found(r, count(r)) }))
		}
	}
	return rows
}
