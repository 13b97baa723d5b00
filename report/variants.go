package report

import (
	"slices"

	"dlxbench/result"
)

// Variants builds the table of a result's runs. It details at most maxQueues wait queues,
// and as many dead-letter queues and consumer groups, the worst of each.
func (labels Labels) Variants(r *result.Result, maxQueues int) Table {
	return labels.variantsOf(r, grouped(r.Runs), maxQueues)
}

func (labels Labels) variantsOf(r *result.Result, runs []*result.Run, maxQueues int) Table {
	judged := checks(runs)
	if r.Audit != nil { // the card has the verdict, which need not be the run's
		judged.Rows = judged.Rows[:len(judged.Rows)-1]
	} else if ranks := rankRow(r, runs); ranks.measured() {
		judged.Rows = append(judged.Rows, ranks)
	}
	return labels.sideBySide(runs, slices.Concat(
		[]Section{throughput(runs), goodSection(runs), healthyLatency(runs), poisonLoop(runs)},
		groupSections(runs, maxQueues),
		serviceSections(runs),
		replaySections(runs),
		faultSections(runs),
		delaySections(runs, maxQueues),
		deadQueueSections(runs, maxQueues),
		[]Section{brokerSection(runs), ledger(runs), judged},
	))
}

func hasSamples(d *result.Dist) bool { return d != nil && d.Count > 0 }

var goodputCell = at("deliveries.goodput")

// HealthyP99 writes the p99 of a run's healthy latency.
func HealthyP99(run *result.Run) string { return latencyP99(run.Latency) }

func throughput(runs []*result.Run) Section {
	return Section{Title: "Throughput", Rows: []Row{
		row("goodput", runs, goodputCell),
		row("published", runs, at("publish.rate")),
		row("target", runs, at("publish.target_rate")),
		row("deliveries per message", runs, at("deliveries.amplification")),
	}}
}

func healthyLatency(runs []*result.Run) Section {
	runs = only(runs, func(r *result.Run) bool { return r.Latency != nil && r.Latency.Count > 0 })
	section := Section{Title: "Latency of healthy messages", Rows: []Row{
		row("p50", runs, at("latency.p50")),
		row("p99", runs, at("latency.p99")),
		row("max", runs, at("latency.max")),
		row("starved", runs, at("latency.unfinished")),
	}}
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r != nil && r.Latency.Unfinished > 0 }) {
		section.Note = "Starved messages were still waiting at the end; ≥ marks a lower bound."
	}
	return section
}

func poisonLoop(runs []*result.Run) Section {
	runs = only(runs, func(r *result.Run) bool { return r.Poison.Messages > 0 || r.Poison.Deliveries > 0 })
	return Section{Title: "Poison", Rows: append([]Row{
		row("messages", runs, at("poison.messages")),
		row("deliveries", runs, at("poison.rate")),
		row("share of all deliveries", runs, at("poison.share")),
		row("max attempts", runs, at("poison.max_attempts")),
	}, fateRows(runs, poisonLedger)...)}
}

func ledger(runs []*result.Run) Section {
	var note string
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Census.Untraced > 0 }) {
		note = "Unknown includes messages that may have been dropped as asked while a fault hid the evidence."
	}
	return Section{Title: "Ledger", Note: note, Rows: []Row{
		row("published", runs, at("messages.published")),
		row("processed", runs, at("messages.processed")),
		row("parked", runs, func(r *result.Run) string { return found(r, r.Messages.Parked) }),
		row("pending", runs, func(r *result.Run) string { return found(r, r.Messages.Pending) }),
		row("dropped", runs, func(r *result.Run) string { return found(r, r.Messages.Dropped) }),
		row("refused", runs, at("messages.refused")),
		row("unknown", runs, at("messages.unknown")),
		row("lost", runs, lostCell),
		row("duplicates", runs, at("messages.duplicates")),
		row("extra copies in queues", runs, at("census.copies")),
	}}
}

// found writes a count that only a finished census makes final.
func found(run *result.Run, n int64) string {
	switch {
	case run.Census.Finished:
		return Count(n)
	case n > 0:
		return "≥ " + Count(n)
	default:
		return NotMeasured
	}
}

func checks(runs []*result.Run) Section {
	var rows []Row
	for i, run := range runs {
		for _, check := range run.Checks {
			n := slices.IndexFunc(rows, func(r Row) bool { return r.Label == check.Check })
			if n < 0 {
				n, rows = len(rows), append(rows, Row{check.Check, slices.Repeat([]string{NotMeasured}, len(runs))})
			}
			rows[n].Cells[i] = checkCell(run, check)
		}
	}
	return Section{Title: "Checks", Rows: append(rows, row("verdict", runs, RunVerdict))}
}

func lostCell(run *result.Run) string { return Optional(run.Lost(), Count) }

func latenessCell(run *result.Run) string { return Optional(WorstLateness(run), Seconds) }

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
	return atLeast(l.LowerBound(l.P99), Seconds(l.P99))
}

// goodRows are the two figures of good messages that a choice rests on.
func goodRows(goods []*result.Good) []Row {
	return []Row{row("good not processed", goods, func(g *result.Good) string { return unprocessed(g.Ledger) }), row("good p99 with retries", goods, goodP99)}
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
