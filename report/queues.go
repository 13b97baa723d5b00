package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dlxbench/result"
)

func delaySections(runs []*result.Run, limit int) []Section {
	lateness := map[string]float64{}
	for _, run := range runs {
		for name, delay := range run.Delays {
			if hasSamples(delay.Late) {
				lateness[name] = max(lateness[name], delay.Late.P99)
			}
		}
	}
	return worstQueues(runs, lateness, limit, "latest", delaySection)
}

func delaySection(runs []*result.Run, name string) Section {
	delays := pick(runs, func(r *result.Run) *result.Delay { return r.Delays[name] })
	delays = only(delays, func(d *result.Delay) bool { return hasSamples(d.Late) })
	dists := func(part func(*result.Delay) *result.Dist) []*result.Dist {
		return only(pick(delays, part), hasSamples)
	}
	late := dists(func(d *result.Delay) *result.Dist { return d.Late })
	backlog := dists(func(d *result.Delay) *result.Dist { return d.Backlog })
	p50 := func(d *result.Dist) string { return Seconds(d.P50) }
	p99 := func(d *result.Dist) string { return Seconds(d.P99) }
	timed := only(runs, func(r *result.Run) bool { return r.Delays[name] != nil && hasSamples(r.Delays[name].Nominal) })
	return Section{Title: "Delay in " + name, Rows: slices.Concat([]Row{
		row("waits timed", late, func(d *result.Dist) string { return Count(d.Count) }),
		row("nominal", dists(func(d *result.Delay) *result.Dist { return d.Nominal }), Nominal),
	}, whereMeasured(row("nominal, as written", timed, func(r *result.Run) string { return NominalAsWritten(r, r.Delays[name].Nominal) })), []Row{
		row("actual p50", dists(func(d *result.Delay) *result.Dist { return d.Actual }), p50),
		row("late p50", late, p50),
		row("late p99", late, p99),
		row("late max", late, func(d *result.Dist) string { return Seconds(d.Max) }),
		row("backlog part, p50", backlog, p50),
		row("backlog part, p99", backlog, p99),
		row("early", delays, func(d *result.Delay) string { return Count(d.Early) }),
	})}
}

// NominalAsWritten is Nominal before the time scale, or NotMeasured.
func NominalAsWritten(run *result.Run, d *result.Dist) string {
	low, high := AsWritten(run, d.Min), AsWritten(run, d.Max)
	if low == NotMeasured || high == NotMeasured {
		return NotMeasured // jitter, or a delay that was worked out from others
	}
	return strings.Join(slices.Compact([]string{low, high}), " to ")
}

// Nominal writes the delay that was asked for, or its range.
func Nominal(d *result.Dist) string {
	if d.Min == d.Max {
		return Seconds(d.Min)
	}
	return Seconds(d.Min) + " to " + Seconds(d.Max)
}

func deadQueueSections(runs []*result.Run, limit int) []Section {
	depths := map[string]float64{}
	for _, run := range runs {
		for name, queue := range run.Queues {
			if queue.Role == result.RoleDead {
				depths[name] = max(depths[name], float64(*cmp.Or(queue.Depth, new(int64))))
			}
		}
	}
	return worstQueues(runs, depths, limit, "deepest", deadQueueSection)
}

func deadQueueSection(runs []*result.Run, name string) Section {
	queues := pick(runs, func(r *result.Run) *result.Queue { return r.Queues[name] })
	section := Section{Title: "Dead letters in " + name, Rows: []Row{
		row("depth at the end", queues, func(q *result.Queue) string { return Optional(q.Depth, Count) }),
		row("growth", queues, func(q *result.Queue) string { return Optional(q.Growth, Growth) }),
	}}
	holders := only(runs, func(r *result.Run) bool { return r.Queues[name] != nil })
	for _, reason := range namesIn(queues, func(q *result.Queue) map[string]int64 { return cmp.Or(q, &result.Queue{}).Reasons }) {
		section.Rows = append(section.Rows, row("reason: "+reason, holders, func(r *result.Run) string {
			return found(r, r.Queues[name].Reasons[reason])
		}))
	}
	return section
}

// worstQueues gives a section to the limit queues that score highest, in the scenario's order.
func worstQueues(runs []*result.Run, scores map[string]float64, limit int, superlative string,
	section func([]*result.Run, string) Section,
) []Section {
	names := Highest(slices.Sorted(maps.Keys(scores)), limit, func(name string) float64 { return scores[name] })
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(order(runs, a), order(runs, b)), cmp.Compare(a, b))
	})
	sections := make([]Section, len(names))
	for i, name := range names {
		sections[i] = section(runs, name)
	}
	if shown := len(names); shown > 0 && shown < len(scores) {
		sections[shown-1].Note = fmt.Sprintf("These are the %d %s of %d such queues; result.json has them all.", shown, superlative, len(scores))
	}
	return sections
}

func order(runs []*result.Run, name string) int {
	for _, run := range runs {
		if queue := run.Queues[name]; queue != nil {
			return queue.Order
		}
	}
	return 0
}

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
