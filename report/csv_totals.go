package report

import (
	"slices"
	"strconv"

	"dlxbench/result"
)

// csvTotal is a column with a figure of the whole run, which each of its rows repeats.
type csvTotal struct {
	name string
	cell func(*result.Run) string
}

// csvTotals is empty for a result of an earlier release, which has none of these figures.
func csvTotals(r *result.Result) []csvTotal {
	if !slices.ContainsFunc(r.Runs, func(run *result.Run) bool { return run.Good != nil }) {
		return nil
	}
	totals := slices.Concat(
		[]csvTotal{
			{"verdict", func(run *result.Run) string { return csvText(RunVerdict(run)) }},
			total("rank", ranksIn(r), func(rank *result.Rank) string { return strconv.Itoa(rank.Rank) }),
		},
		goodTotals("", goodOf), ledgerTotals("good_", goodLedger), ledgerTotals("poison_", poisonLedger),
	)
	if slices.ContainsFunc(r.Runs, func(run *result.Run) bool { return len(run.Set) > 0 }) {
		totals = append(totals, csvTotal{"set", func(run *result.Run) string { return csvText(run.Set.Short()) }})
	}
	if brokerMeasured(r) {
		broker := func(run *result.Run) *result.Broker { return &run.Broker }
		totals = append(totals, total("broker_cpu_per_message", broker, func(b *result.Broker) string { return csvOptional(b.CPUPerMessage) }))
	}
	for _, name := range groupNames(r.Runs) {
		group, suffix := func(run *result.Run) *result.Consumer { return run.Consumer(name) }, "["+Plain(name)+"]"
		totals = append(totals, total("goodput"+suffix, group, func(c *result.Consumer) string { return csvOptional(c.Goodput) }))
		totals = append(totals, goodTotals(suffix, within(group, func(c *result.Consumer) *result.Good { return c.Good }))...)
	}
	for _, name := range replayNames(r.Runs) {
		replay, suffix := func(run *result.Run) *result.Replay { return run.Replays[name] }, "["+Plain(name)+"]"
		totals = append(totals,
			total("replay_moved"+suffix, replay, func(r *result.Replay) string { return csvCount(r.Moved) }),
			total("replay_took"+suffix, replay, func(r *result.Replay) string { return csvOptional(r.Took) }))
		totals = append(totals, p99Totals("replay_", suffix, within(replay, func(r *result.Replay) *result.Latency { return r.Latency }))...)
	}
	return totals
}

func goodTotals(suffix string, good func(*result.Run) *result.Good) []csvTotal {
	return append(
		[]csvTotal{total("good_not_processed"+suffix, good, func(g *result.Good) string { return csvCount(g.NotProcessed()) })},
		p99Totals("good_", suffix, within(good, func(g *result.Good) *result.Latency { return g.Latency }))...)
}

func p99Totals(prefix, suffix string, latency func(*result.Run) *result.Latency) []csvTotal {
	return []csvTotal{
		total(prefix+"p99"+suffix, latency, func(l *result.Latency) string { return csvNumber(l.P99) }),
		total(prefix+"p99_lower_bound"+suffix, latency, func(l *result.Latency) string { return strconv.FormatBool(l.LowerBound(l.P99)) }),
	}
}

func ledgerTotals(prefix string, ledger func(*result.Run) *result.Ledger) []csvTotal {
	totals := []csvTotal{total(prefix+"published", ledger, func(m *result.Ledger) string { return csvCount(m.Published) })}
	for i, fate := range (result.Ledger{}).Fates() {
		totals = append(totals, total(prefix+fate.Name, ledger, func(m *result.Ledger) string { return csvCount(m.Fates()[i].Count) }))
	}
	return totals
}

// total leaves the cell empty for a run that lacks the part.
func total[T any](name string, part func(*result.Run) *T, cell func(*T) string) csvTotal {
	return csvTotal{name, func(run *result.Run) string {
		if p := part(run); p != nil {
			return cell(p)
		}
		return ""
	}}
}

// within goes one step further into a part that may be missing.
func within[T, Part any](outer func(*result.Run) *T, inner func(*T) *Part) func(*result.Run) *Part {
	return func(run *result.Run) *Part { return pick([]*T{outer(run)}, inner)[0] }
}
