package report

import (
	"dlxbench/result"
)

func replayNames(runs []*result.Run) []string {
	return namesIn(runs, func(r *result.Run) map[string]*result.Replay { return r.Replays })
}

func replaySections(runs []*result.Run) (sections []Section) {
	for _, name := range replayNames(runs) {
		replays := pick(runs, func(r *result.Run) *result.Replay { return r.Replays[name] })
		sections = append(sections, Section{Title: "Replay " + name, Rows: []Row{
			row("moved", replays, func(r *result.Replay) string { return Count(r.Moved) }),
			row("took", replays, func(r *result.Replay) string {
				if r.Took == nil {
					return "unfinished"
				}
				return Seconds(*r.Took)
			}),
			row("p99 from the replay", replays, func(r *result.Replay) string { return latencyP99(r.Latency) }),
		}})
	}
	return sections
}
