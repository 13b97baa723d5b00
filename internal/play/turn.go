package play

import (
	"time"

	"dlxbench/report"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Turn is one run to play.
type Turn struct {
	Plan    *scenarios.Plan
	Label   string
	StartAt time.Time   // zero for at once
	Heading *result.Run // what is known of the run beforehand
}

// Interleave labels the repeats of a round, a list for each broker version. Each round is whole
// before the next, so that a machine which drifts does not favour one variant.
func Interleave(round []Turn, repeats int, versions []string) [][]Turn {
	turns := make([][]Turn, len(versions))
	var headings []*result.Run
	for v, version := range versions {
		for n := range repeats {
			for _, t := range round {
				t.Heading = new(*t.Heading)
				t.Heading.Broker.Version = version
				if repeats > 1 {
					t.Heading.Repeat = n + 1
				}
				turns[v], headings = append(turns[v], t), append(headings, t.Heading)
			}
		}
	}
	labels := report.Label(headings)
	for _, list := range turns {
		for i := range list {
			list[i].Label = labels[list[i].Heading]
		}
	}
	return turns
}
