package report

import (
	"slices"
	"strings"

	"dlxbench/result"
)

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
