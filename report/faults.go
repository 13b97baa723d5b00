package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"dlxbench/result"
)

// maxFaultKinds is how many differently named faults a table details.
const maxFaultKinds = 12

const never = "never"

// FaultName says what was broken, and where: broker-kill (node 2).
func FaultName(f result.Fault) string {
	if f.Target == "" {
		return f.Do
	}
	return f.Do + " (" + f.Target + ")"
}

// FaultEnd is when a fault of run was undone, or the end of what is known of run if it was not.
func FaultEnd(run *result.Run, f result.Fault) float64 {
	if f.End != nil {
		return *f.End
	}
	end := max(f.At, run.Elapsed)
	if n := len(run.Series); n > 0 {
		end = max(end, run.Series[n-1].T)
	}
	return end
}

// strikes are the occurrences of one kind of fault in one run; there is at least one.
type strikes struct {
	run    *result.Run
	faults []result.Fault
}

func (s *strikes) targets() string {
	var targets []string
	for _, f := range s.faults {
		targets = append(targets, f.Target)
	}
	slices.Sort(targets)
	if targets = slices.Compact(targets); slices.Equal(targets, []string{""}) {
		return NotMeasured
	}
	for i := range targets {
		targets[i] = cmp.Or(targets[i], "all")
	}
	return strings.Join(targets, ", ")
}

func (s *strikes) length() string {
	longest, bound := 0.0, ""
	for _, f := range s.faults {
		if longest = max(longest, FaultEnd(s.run, f)-f.At); f.End == nil {
			bound = "≥ "
		}
	}
	return bound + Seconds(longest)
}

func (s *strikes) lateness() string {
	var worst *float64
	for _, f := range s.faults {
		if hasSamples(f.Late) && (worst == nil || f.Late.P99 > *worst) {
			worst = &f.Late.P99
		}
	}
	return Optional(worst, Seconds)
}

// slowestRecovery is the longest among faults. A run that was cut short cannot say "never".
func slowestRecovery(run *result.Run, faults []result.Fault) Cell {
	slowest, missing := 0.0, 0
	for _, f := range faults {
		if f.Recovery == nil {
			missing++
		} else {
			slowest = max(slowest, *f.Recovery)
		}
	}
	switch {
	case len(faults) == 0 || missing > 0 && !run.Complete:
		return Cell{Text: NotMeasured}
	case missing == len(faults):
		return Cell{Text: never, Tone: Harm}
	case missing > 0:
		return Cell{Text: fmt.Sprintf("%s (%d of %d)", never, missing, len(faults)), Tone: Harm}
	}
	return Cell{Text: Seconds(slowest)}
}

func (s *strikes) recovery() Cell { return slowestRecovery(s.run, s.faults) }

// Faults builds the part of Variants that tells of faults and blocked publishes.
func (labels Labels) Faults(r *result.Result) Table {
	runs := grouped(r.Runs)
	return labels.sideBySide(runs, faultSections(runs))
}

// faultKinds leave out the targets, since a leader's node differs from run to run.
func faultKinds(runs []*result.Run) (kinds []string) {
	for _, run := range runs {
		for _, f := range run.Faults {
			if !slices.Contains(kinds, f.Do) && len(kinds) < maxFaultKinds {
				kinds = append(kinds, f.Do)
			}
		}
	}
	return kinds
}

func strikesOf(runs []*result.Run, kind string) []*strikes {
	return pick(runs, func(run *result.Run) *strikes {
		faults := slices.DeleteFunc(slices.Clone(run.Faults), func(f result.Fault) bool { return f.Do != kind })
		if len(faults) == 0 {
			return nil
		}
		return &strikes{run, faults}
	})
}

func faultSections(runs []*result.Run) (sections []Section) {
	for _, kind := range faultKinds(runs) {
		sections = append(sections, faultSection(kind, strikesOf(runs, kind)))
	}
	if slices.ContainsFunc(runs, wasBlocked) {
		sections = append(sections, Section{Title: "Blocked by the broker", Rows: []Row{row("publishers", runs, blocked)}})
	}
	return sections
}

func wasBlocked(run *result.Run) bool { return run.Publish.Blocked > 0 }

func blocked(run *result.Run) string { return Seconds(run.Publish.Blocked) }

func faultSection(kind string, each []*strikes) Section {
	rows := []Row{row("target", each, (*strikes).targets)}
	when, worst := "at", ""
	if slices.ContainsFunc(each, func(s *strikes) bool { return s != nil && len(s.faults) > 1 }) {
		when, worst = "first at", "worst "
		rows = append(rows, row("times", each, func(s *strikes) string { return Count(int64(len(s.faults))) }))
	}
	rows = append(rows,
		row(when, each, func(s *strikes) string { return Number(s.faults[0].At) + " s" }),
		row(when+", as written", each, func(s *strikes) string { return AsWritten(s.run, s.faults[0].At) }),
		row(worst+"length", each, (*strikes).length),
		row("length, as written", each, func(s *strikes) string { return AsWritten(s.run, FaultEnd(s.run, s.faults[0])-s.faults[0].At) }),
		tonedRow(worst+"recovery", each, (*strikes).recovery),
		row(worst+"late p99 across it", each, (*strikes).lateness),
	)
	return Section{Title: "Fault: " + kind, Rows: whereMeasured(rows...)}
}

// maxRecoveryColumns is how many kinds of fault get a column each in the lead table.
const maxRecoveryColumns = 3

// recoveryRows name their faults, since one that lies within another has a recovery of its own.
func recoveryRows(runs []*result.Run) (rows []Row) {
	kinds := faultKinds(runs)
	if len(kinds) <= maxRecoveryColumns {
		for _, kind := range kinds {
			rows = append(rows, tonedRow("recovery from "+kind, strikesOf(runs, kind), (*strikes).recovery))
		}
		return rows
	}
	return []Row{tonedRow("slowest recovery", only(runs, func(r *result.Run) bool { return len(r.Faults) > 0 }), func(run *result.Run) Cell {
		slowest := slices.MaxFunc(run.Faults, func(a, b result.Fault) int {
			return cmp.Compare(*cmp.Or(a.Recovery, new(math.Inf(1))), *cmp.Or(b.Recovery, new(math.Inf(1))))
		})
		cell := slowestRecovery(run, []result.Fault{slowest})
		cell.Text += " (" + slowest.Do + ")"
		return cell
	})}
}
