package report

import (
	"fmt"
	"slices"
	"strings"

	"dlxbench/result"
)

// Answer is what a reader needs first, in plain sentences that are not yet escaped for any medium.
type Answer struct {
	Choice  string   // what to use, and what the others cost; "" if there is nothing to choose
	Paste   []string // the lines of flags that choose the winner of a tuning
	Warning string   // a rate that was not reached, which puts every other figure in doubt
	Verdict string   // with its reason
	Scale   string   // that time was scaled, if it was; every report must show it
	Notes   []string // to follow the table: how far a sweep holds, what limits a capacity, why candidates are out, the broker's cost
}

// maxNamed is how many variants one sentence names.
const maxNamed = 4

// Summarise gives the answer of a result.
func Summarise(r *result.Result) (answer Answer) {
	switch {
	case r.Audit != nil: // its trials differ by design, so there is nothing to choose or compare
		answer = Answer{Verdict: auditHeadline(r.Audit)}
	case r.Tune != nil:
		answer = tuneAnswer(r)
	case r.Searched():
		answer = capacityAnswer(r)
	default:
		labels := Label(r.Runs)
		answer = Answer{Choice: recommendation(r), Warning: labels.missedRates(WorstFirst(r)), Verdict: labels.verdict(r), Notes: holdNotes(r)}
		if len(answer.Notes) > 0 && !slices.ContainsFunc(r.Placings(), r.Recommends) { // then where each holds is the answer
			lead := min(len(answer.Notes), maxCosts)
			answer.Choice, answer.Notes = strings.Join(answer.Notes[:lead], " "), answer.Notes[lead:]
		}
	}
	if cost := costNote(r); cost != "" && r.Audit == nil {
		answer.Notes = append(answer.Notes, cost)
	}
	answer.Scale = scaleNote(r)
	return answer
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
