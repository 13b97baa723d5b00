package report

import (
	"cmp"
	"slices"
	"strings"

	"dlxbench/result"
)

// Choice builds the lead table: a row for each run, with the worst news first, from the top and
// from the left. A column in which there is no news is left out.
func Choice(r *result.Result) Table {
	if r.Tune != nil {
		return candidatesTable(r)
	}
	if r.Searched() {
		return capacityTable(r)
	}
	runs := WorstFirst(r)
	ifAny := func(news func(*result.Run) bool) []*result.Run {
		found := slices.ContainsFunc(runs, news)
		return only(runs, func(*result.Run) bool { return found })
	}
	served := only(runs, func(r *result.Run) bool { return r.Good != nil && r.Good.Published > 0 })
	poisoned := only(runs, func(r *result.Run) bool { return r.Poison.Ledger != nil && r.Poison.Published > 0 })
	return turned(Label(runs).of(runs), slices.Concat([]Row{
		tonedRow("verdict", runs, runVerdictCell),
		tonedRow("lost", ifAny(func(r *result.Run) bool { return r.Lost() == nil || r.Messages.Lost > 0 }), lostCell),
	}, goodRows(pick(served, goodOf)), []Row{
		tonedRow("all not processed", ifAny(hasUnserved), func(r *result.Run) Cell { return fatesCell(r, r.Messages) }),
		tonedRow("poison", poisoned, func(r *result.Run) Cell { return fatesCell(r, *r.Poison.Ledger) }),
	}, recoveryRows(runs), []Row{
		row("duplicates", ifAny(func(r *result.Run) bool { return r.Messages.Duplicates > 0 }), at("messages.duplicates")),
		row("publishers blocked", ifAny(wasBlocked), blocked),
		row("lateness p99", runs, latenessCell),
		row("deliveries a message", ifAny(func(r *result.Run) bool { return r.Deliveries.Count > 0 }), at("deliveries.amplification")),
		row("broker CPU a message", runs, at("broker.cpu_per_message")),
		row("broker memory", ifAny(piledUp), at("broker.max_memory")),
		row("broker disk", ifAny(piledUp), at("broker.max_disk")),
		row("goodput", ifAny(func(r *result.Run) bool { return r.Deliveries.Count > 0 }), goodputCell),
		rankRow(r, runs),
	})...)
}

// piledUp tells whether a run left enough in its queues for that to show in the broker's memory and disk.
func piledUp(run *result.Run) bool { return run.Messages.Pending+run.Messages.Parked >= 10_000 }

// hasUnserved tells whether some messages that were not processed are counted as neither good nor poison.
func hasUnserved(run *result.Run) bool {
	return run.Messages.NotProcessed() > cmp.Or(goodLedger(run), &result.Ledger{}).NotProcessed()+cmp.Or(run.Poison.Ledger, &result.Ledger{}).NotProcessed()
}

// fatesCell is for a ledger that only a finished census makes final.
func fatesCell(run *result.Run, ledger result.Ledger) Cell {
	if !run.Census.Finished && ledger.Unknown == 0 {
		return Cell{Text: NotMeasured}
	}
	return unprocessed(ledger)
}

// unprocessed names the fates of the messages that were not processed, the worst first: "3 lost, 760 parked".
func unprocessed(ledger result.Ledger) (cell Cell) {
	var fates []string
	for _, fate := range slices.Backward(ledger.Fates()[1:]) {
		if fate.Count > 0 {
			fates, cell = append(fates, Count(fate.Count)+" "+fate.Name), cell.counting(fate)
		}
	}
	cell.Text = cmp.Or(strings.Join(fates, ", "), Count(ledger.NotProcessed()))
	return cell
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
