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
		fateRow("processed", runs, exactly),
		fateRow("parked", runs, found),
		fateRow("pending", runs, found),
		fateRow("dropped", runs, found),
		fateRow("refused", runs, exactly),
		fateRow("unknown", runs, exactly),
		tonedRow("lost", runs, lostCell),
		row("duplicates", runs, at("messages.duplicates")),
		row("extra copies in queues", runs, at("census.copies")),
	}}
}

// fateRow counts the messages of each run that met a fate.
func fateRow(name string, runs []*result.Run, write func(*result.Run, int64) string) Row {
	return tonedRow(name, runs, func(run *result.Run) Cell {
		fates := run.Messages.Fates()
		fate := fates[slices.IndexFunc(fates, func(fate result.Fate) bool { return fate.Name == name })]
		return Cell{Text: write(run, fate.Count)}.counting(fate)
	})
}

func exactly(_ *result.Run, n int64) string { return Count(n) }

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
				n, rows = len(rows), append(rows, Row{check.Check, slices.Repeat(Texts(NotMeasured), len(runs))})
			}
			rows[n].Cells[i] = checkCell(run, check)
		}
	}
	return Section{Title: "Checks", Rows: append(rows, tonedRow("verdict", runs, runVerdictCell))}
}

func lostCell(run *result.Run) Cell {
	return Cell{Text: Optional(run.Lost(), Count)}.counting(result.Fate{Name: "lost", Count: run.Messages.Lost})
}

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

func notProcessed(good *result.Good) Cell {
	return Cell{Text: Count(good.NotProcessed())}.harmIf(good.NotProcessed() > 0)
}

func goodP99(good *result.Good) string { return latencyP99(good.Latency) }

func latencyP99(l *result.Latency) string {
	if l == nil || l.Count == 0 {
		return NotMeasured
	}
	return atLeast(l.LowerBound(l.P99), Seconds(l.P99))
}

// goodRows are the two figures of good messages that a choice rests on.
func goodRows(goods []*result.Good) []Row {
	return []Row{
		tonedRow("good not processed", goods, func(g *result.Good) Cell { return unprocessed(g.Ledger).harmIf(g.NotProcessed() > 0) }),
		row("good p99 with retries", goods, goodP99),
	}
}

func goodSection(runs []*result.Run) Section {
	goods := pick(runs, goodOf)
	return Section{Title: "Good messages (all but poison)", Rows: slices.Concat(
		[]Row{
			row("published", goods, func(g *result.Good) string { return Count(g.Published) }),
			tonedRow("not processed", goods, notProcessed),
		},
		fateRows(runs, goodLedger, "processed"),
		[]Row{row("p99, retries included", goods, goodP99)},
	)}
}

// fateRows has a row for each fate that some run met, except those that the section gives otherwise.
func fateRows(runs []*result.Run, ledgerOf func(*result.Run) *result.Ledger, except ...string) (rows []Row) {
	runs = only(runs, func(r *result.Run) bool { return ledgerOf(r) != nil })
	for i, fate := range (result.Ledger{}).Fates() {
		met := func(r *result.Run) result.Fate { return ledgerOf(r).Fates()[i] }
		if !slices.Contains(except, fate.Name) && slices.ContainsFunc(runs, func(r *result.Run) bool { return r != nil && met(r).Count > 0 }) {
			rows = append(rows, tonedRow(fate.Name, runs, func(r *result.Run) Cell { return Cell{Text: found(r, met(r).Count)}.counting(met(r)) }))
		}
	}
	return rows
}
