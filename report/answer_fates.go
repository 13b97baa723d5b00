package report

import (
	"slices"
	"strings"

	"dlxbench/result"
)

// compareFates says what became of the messages that were not processed. Runs that agree share a clause.
func (labels Labels) compareFates(runs []*result.Run) string {
	var outcomes []string
	named := map[string][]string{}
	for _, run := range runs {
		outcome := unprocessed(run.Messages)
		if named[outcome] == nil {
			outcomes = append(outcomes, outcome)
		}
		named[outcome] = append(named[outcome], labels[run])
	}
	if slices.Equal(outcomes, []string{allProcessed}) || len(outcomes) > maxNamed {
		return ""
	}
	if len(outcomes) > 1 {
		for i, outcome := range outcomes {
			names := named[outcome]
			if len(names) > maxNamed {
				names = []string{Count(int64(len(names))) + " runs"}
			}
			outcomes[i] += " with " + strings.Join(names, ", ")
		}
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
