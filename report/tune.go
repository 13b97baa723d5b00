package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"

	"dlxbench/internal/figure"
	"dlxbench/result"
)

// tuneAnswer names the winner with the flags that choose it, or else what came nearest.
func tuneAnswer(r *result.Result) Answer {
	answer, leader := Answer{Notes: rejections(r)}, r.Leader()
	if leader == nil {
		answer.Verdict = "UNKNOWN: nothing was run."
		return answer
	}
	first, name := r.Ranking[0], r.NameOf(r.Ranking[0])
	passed := len(slices.DeleteFunc(slices.Clone(r.Runs), func(run *result.Run) bool { return run.Standing() != result.Pass }))
	tally := fmt.Sprintf("%d of %d candidates met the checks", passed, len(r.Tune.Candidates))
	switch r.Verdict() {
	case result.Pass:
		answer.Choice, answer.Paste = fmt.Sprintf("Use %s: %s.", name, winnersMerit(r)), flagsOf(r, first)
		answer.Verdict = strings.TrimSpace("PASS: " + tally + ", and the winner was confirmed alone. " + LabelFocus(r).keptAside([]*result.Run{leader}))
	case result.Fail:
		answer.Choice = fmt.Sprintf("No candidate met the checks. The nearest is %s, which %s.", name, whyOf(first, leader))
		answer.Verdict = "FAIL: " + tally + "."
	default:
		answer.Choice = fmt.Sprintf("No winner is confirmed. So far the first is %s, which %s.", name, whyOf(first, leader))
		if answer.Verdict = "UNKNOWN: " + tally + "."; len(r.NotPlayed) > 0 {
			answer.Verdict = fmt.Sprintf("UNKNOWN: %s, with %d not played.", tally, len(r.NotPlayed))
		}
	}
	return answer
}

func winnersMerit(r *result.Result) string {
	first := r.Ranking[0]
	merit := "it " + first.Phrase()
	if r.Tune.Objective != "" {
		merit = fmt.Sprintf("its %s is %s, and %s", r.Tune.Objective, Optional(first.Value, inObjectivesUnit(r)), merit)
	}
	if tied := len(slices.DeleteFunc(slices.Clone(r.Ranking[1:]), func(rank result.Rank) bool { return rank.Rank > 1 })); tied > 0 {
		merit += "; " + english.Plural(tied, "other ties", "others tie") + " with it"
	}
	return merit
}

func flagsOf(r *result.Result, rank result.Rank) (flags []string) {
	if r.NameOf(rank) == rank.Candidate() {
		flags = append(flags, "--variant "+shellescape.Quote(rank.Variant))
	}
	for _, path := range slices.Sorted(maps.Keys(rank.Set)) {
		flags = append(flags, "--set "+shellescape.Quote(path+"="+rank.Set[path]))
	}
	for i := range len(flags) - 1 {
		flags[i] += ` \`
	}
	return flags
}

func inObjectivesUnit(r *result.Result) func(float64) string {
	path, _ := figure.ParsePath(r.Tune.Objective) // the path of a newer release gets a plain number
	return func(v float64) string { return InUnit(path.Unit(), v) }
}

// whyOf adds the measured values to the checks that a whole run failed.
func whyOf(rank result.Rank, run *result.Run) string {
	if run.Trial == "" && run.Verdict == result.Fail {
		return reasonOf(run)
	}
	return rank.Phrase()
}

// candidatesTable has a row for each candidate that met the checks, the best first.
func candidatesTable(r *result.Result) Table {
	var runs []*result.Run
	var names []string
	inUnit := inObjectivesUnit(r)
	place, goal := Row{Label: "rank"}, Row{Label: cmp.Or(r.Tune.Objective, "objective")}
	for _, placed := range r.Placings() {
		if rank, of := placed.Rank, placed.Runs; len(of) > 0 && (of[0].Standing() == result.Pass || len(runs) == 0) {
			runs, names = append(runs, of[0]), append(names, placed.Name)
			place.Cells, goal.Cells = append(place.Cells, Cell{Text: Count(int64(rank.Rank))}), append(goal.Cells, Cell{Text: Optional(rank.Value, inUnit)})
		}
	}
	return turned(names, slices.Concat([]Row{place, goal}, goodRows(pick(runs, goodOf)), []Row{row("deliveries a message", runs, at("deliveries.amplification"))})...)
}

// rejections has a sentence for each reason for which candidates are out. It names the nearest first.
func rejections(r *result.Result) (sentences []string) {
	var reasons []string
	names := map[string][]string{}
	for _, placed := range r.Placings() {
		if len(placed.Runs) > 0 && placed.Runs[0].Standing() != result.Pass {
			if names[placed.Why] == nil {
				reasons = append(reasons, placed.Why)
			}
			names[placed.Why] = append(names[placed.Why], placed.Name)
		}
	}
	for _, why := range reasons {
		if out := names[why]; len(out) == 1 {
			sentences = append(sentences, out[0]+" "+why+".")
		} else {
			sentences = append(sentences, fmt.Sprintf("%d %s: %s.", len(out), why, list(out)))
		}
	}
	return sentences
}
