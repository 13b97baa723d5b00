package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"dlxbench/result"
)

// Answer is what a reader needs first, in plain sentences that are not yet escaped for any medium.
type Answer struct {
	Choice     string   // what to use, and what the others cost; "" if there is nothing to choose
	Paste      []string // the lines of flags that choose the winner of a tuning
	Warning    string   // a rate that was not reached, which puts every other figure in doubt
	Verdict    string   // with its reason
	Scale      string   // that time was scaled, if it was; every report must show it
	Comparison []string // what the variants' numbers say
}

// maxNamed is how many variants one sentence names.
const maxNamed = 4

// Summarise gives the answer of a result.
func Summarise(r *result.Result) Answer {
	if r.Audit != nil { // its trials differ by design, so there is nothing to choose or compare
		return Answer{Verdict: auditHeadline(r.Audit), Scale: scaleNote(r.TimeScale)}
	}
	if r.Tune != nil {
		return tuneAnswer(r)
	}
	if r.Searched() {
		return capacityAnswer(r)
	}
	labels := Label(r.Runs)
	answer := Answer{Choice: recommendation(r), Warning: labels.missedRates(r.Runs), Verdict: labels.verdict(r), Scale: scaleNote(r.TimeScale)}
	// A run that was cut short does not compare with a whole one.
	whole := slices.DeleteFunc(slices.Clone(r.Runs), func(run *result.Run) bool { return !run.Complete || run.Window <= 0 })
	if len(whole) == 0 {
		return answer
	}
	for _, sentence := range []func([]*result.Run) string{
		labels.compareGoodput, labels.compareFates, labels.compareDuplicates, labels.compareRecovery, labels.compareBlocked,
		labels.comparePoison, labels.latestDelay,
	} {
		if text := sentence(whole); text != "" {
			answer.Comparison = append(answer.Comparison, text)
		}
	}
	return answer
}

func scaleNote(scale float64) string {
	if scale <= 1 {
		return ""
	}
	return fmt.Sprintf("TIME SCALED: TTLs, delays and the run's length were divided by %[1]s, and rates were not. Times here are as measured; real backlogs are %[1]s times larger.", humanize.Commaf(scale))
}

func (labels Labels) missedRates(runs []*result.Run) string {
	return listed("RATE NOT REACHED: ", runs, ". Those figures describe a lighter load than was asked for.", func(run *result.Run) (string, bool) {
		return fmt.Sprintf("%s published %s of %s", labels[run], Rate(run.Publish.Rate), Optional(run.Publish.TargetRate, Rate)), run.Has(result.RateNotReached)
	})
}

// listed is a sentence of the clauses that apply, or "" if none does.
func listed(opening string, runs []*result.Run, closing string, clause func(*result.Run) (text string, applies bool)) string {
	var clauses []string
	for _, run := range runs {
		if text, applies := clause(run); applies {
			clauses = append(clauses, text)
		}
	}
	if len(clauses) == 0 {
		return ""
	}
	return opening + list(clauses) + closing
}

func list(clauses []string) string {
	if len(clauses) > maxNamed {
		return fmt.Sprintf("%s; and %d more", strings.Join(clauses[:maxNamed], "; "), len(clauses)-maxNamed)
	}
	return strings.Join(clauses, "; ")
}

// alike is the share by which two goodputs may differ and still be called about the same.
const alike = 0.02

func (labels Labels) compareGoodput(runs []*result.Run) string {
	// Where nothing fails and messages only wait, goodput shows no more than how much of the wait fell in the window.
	if !slices.ContainsFunc(runs, func(r *result.Run) bool {
		return r.Deliveries.Count > 0 && (r.Deliveries.Failed > 0 || len(r.Delays) == 0)
	}) {
		return ""
	}
	byGoodput := func(a, b *result.Run) int { return cmp.Compare(a.Deliveries.Goodput, b.Deliveries.Goodput) }
	low, high := slices.MinFunc(runs, byGoodput), slices.MaxFunc(runs, byGoodput)
	switch {
	case len(runs) == 1:
		return "Goodput was " + goodput(low) + "."
	case low.Deliveries.Goodput >= high.Deliveries.Goodput*(1-alike):
		return fmt.Sprintf("Goodput was about the same in %d runs, at least %s.", len(runs), Rate(low.Deliveries.Goodput))
	}
	var best []string
	for _, run := range runs {
		if run != high && run.Deliveries.Goodput >= high.Deliveries.Goodput*(1-alike) {
			best = append(best, labels[run])
		}
	}
	sentence := fmt.Sprintf("Goodput was %s with %s, against %s with %s", goodput(low), labels[low], goodput(high), labels[high])
	if len(best) > maxNamed {
		sentence += fmt.Sprintf(" and about as much with %d others", len(best))
	} else if len(best) > 0 {
		sentence += " and about as much with " + strings.Join(best, ", ")
	}
	return sentence + "."
}

func goodput(run *result.Run) string {
	text := Rate(run.Deliveries.Goodput)
	if p99 := HealthyP99(run); p99 != NotMeasured {
		text += " (healthy p99 " + p99 + ")"
	}
	return text
}

func (labels Labels) comparePoison(runs []*result.Run) string {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r *result.Run) bool { return r.Poison.Share == nil || r.Poison.Deliveries == 0 })
	if len(runs) == 0 {
		return ""
	}
	byShare := func(a, b *result.Run) int { return cmp.Compare(*a.Poison.Share, *b.Poison.Share) }
	low, high := slices.MinFunc(runs, byShare), slices.MaxFunc(runs, byShare)
	least, most := Share(*low.Poison.Share), Share(*high.Poison.Share)
	if least == most {
		return "Poison took " + most + " of the deliveries."
	}
	return fmt.Sprintf("Poison took %s of the deliveries with %s, and %s with %s.", most, labels[high], least, labels[low])
}

func (labels Labels) latestDelay(runs []*result.Run) string {
	var latest *result.Dist
	var where string
	for _, run := range runs {
		for _, name := range slices.Sorted(maps.Keys(run.Delays)) {
			if late := run.Delays[name].Late; hasSamples(late) && (latest == nil || late.P99 > latest.P99) {
				latest, where = late, name
				if len(runs) > 1 {
					where += " (" + labels[run] + ")"
				}
			}
		}
	}
	if latest == nil {
		return ""
	}
	return fmt.Sprintf("Waits in %s ended %s late at the median and %s at p99.", where, Seconds(latest.P50), Seconds(latest.P99))
}

// compareFates says what became of the messages that were not processed. Runs that agree share a clause.
func (labels Labels) compareFates(runs []*result.Run) string {
	var outcomes []string
	groups := result.GroupRuns(runs, func(run *result.Run) string { return unprocessed(run.Messages) })
	for _, group := range groups {
		outcome := unprocessed(group[0].Messages)
		if len(groups) > 1 && len(group) > maxNamed {
			outcome += " with " + Count(int64(len(group))) + " runs"
		} else if len(groups) > 1 {
			outcome += " with " + strings.Join(labels.of(group), ", ")
		}
		outcomes = append(outcomes, outcome)
	}
	if slices.Equal(outcomes, []string{allProcessed}) || len(outcomes) > maxNamed {
		return ""
	}
	return "Of the messages, " + list(outcomes) + "."
}

const allProcessed = "all were processed"

func unprocessed(m result.Ledger) string {
	if m.Published <= 0 {
		return "none were published"
	}
	var parts []string
	for _, fate := range slices.Backward(m.Fates()[1:]) {
		if fate.Count > 0 {
			parts = append(parts, Share(float64(fate.Count)/float64(m.Published))+" were "+fate.Name)
		}
	}
	if len(parts) == 0 {
		return allProcessed
	}
	return strings.Join(parts, " and ")
}
