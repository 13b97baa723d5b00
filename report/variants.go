package report

import (
	"slices"

	"dlxbench/result"
)

// Variants builds the table of a result's runs. It details at most maxQueues wait queues,
// and as many dead-letter queues and consumer groups, the worst of each.
func Variants(r *result.Result, maxQueues int) Table {
	runs := grouped(r.Runs)
	judged := checks(runs)
	if ranks := rankRow(r, runs); ranks.measured() {
		judged.Rows = append(judged.Rows, ranks)
	}
	return sideBySide(runs, slices.Concat(
		[]Section{throughput(runs), goodSection(runs), healthyLatency(runs), poisonLoop(runs)},
		groupSections(runs, maxQueues),
		replaySections(runs),
		faultSections(runs),
		delaySections(runs, maxQueues),
		deadQueueSections(runs, maxQueues),
		[]Section{ledger(runs), judged},
	))
}

func hasWindow(run *result.Run) bool { return run.Window > 0 }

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
	section := Section{Title: "Checks"}
	for _, run := range runs {
		for _, check := range run.Checks {
			if !slices.ContainsFunc(section.Rows, func(r Row) bool { return r.Label == check.Check }) {
				section.Rows = append(section.Rows, checkRow(runs, check.Check))
			}
		}
	}
	section.Rows = append(section.Rows, row("verdict", runs, RunVerdict))
	return section
}

func checkRow(runs []*result.Run, text string) Row {
	return row(text, runs, func(r *result.Run) string {
		for _, check := range r.Checks {
			if check.Check == text {
				return checkCell(r, check)
			}
		}
		return NotMeasured
	})
}

func messagesOf(run *result.Run) *result.Ledger { return &run.Messages }

func lostCell(run *result.Run) string { return Optional(run.Lost(), Count) }

func latenessCell(run *result.Run) string { return Optional(WorstLateness(run), Seconds) }
