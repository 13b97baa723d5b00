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
	if slices.Equal(outcomes, []string{allProcessed}) {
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

func unprocessed(m result.Messages) string {
	var parts []string
	for _, fate := range []struct {
		name  string
		count int64
	}{{"lost", m.Lost}, {"unknown", m.Unknown}, {"pending", m.Pending}, {"parked", m.Parked}, {"dropped", m.Dropped}, {"refused", m.Refused}} {
		if fate.count > 0 {
			parts = append(parts, Share(float64(fate.count)/float64(m.Published))+" were "+fate.name)
		}
	}
	if len(parts) == 0 {
		return allProcessed
	}
	return strings.Join(parts, " and ")
}
