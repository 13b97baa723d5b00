package report

import (
	"cmp"
	"fmt"
	"slices"

	"dlxbench/result"
)

// groupNames lists the consumer groups with figures of their own. It is empty unless some run has several.
func groupNames(runs []*result.Run) (names []string) {
	if !slices.ContainsFunc(runs, func(r *result.Run) bool { return len(r.Consumers) > 1 }) {
		return nil
	}
	for _, run := range runs {
		for _, c := range run.Consumers {
			if c.Good != nil && !slices.Contains(names, c.Name) {
				names = append(names, c.Name)
			}
		}
	}
	return names
}

// groupSections details at most limit groups: those that left the most good messages, and then the slowest.
func groupSections(runs []*result.Run, limit int) (sections []Section) {
	left, slowest := map[string]int64{}, map[string]float64{}
	for _, run := range runs {
		for _, c := range run.Consumers {
			if c.Good != nil {
				left[c.Name] = max(left[c.Name], c.Good.NotProcessed())
				slowest[c.Name] = max(slowest[c.Name], cmp.Or(c.Good.Latency, &result.Latency{}).P99)
			}
		}
	}
	names := groupNames(runs)
	for _, name := range foremost(names, limit, func(a, b string) int {
		return cmp.Or(cmp.Compare(left[b], left[a]), cmp.Compare(slowest[b], slowest[a]))
	}) {
		sections = append(sections, groupSection(runs, name))
	}
	if shown := len(sections); shown > 0 && shown < len(names) {
		sections[shown-1].Note = fmt.Sprintf("These are the %d worst of %d groups; result.json has them all.", shown, len(names))
	}
	return sections
}

func groupSection(runs []*result.Run, name string) Section {
	groups := pick(runs, func(r *result.Run) *result.Consumer { return r.Consumer(name) })
	return Section{Title: "Consumer group " + name, Rows: slices.Concat(
		[]Row{row("goodput", groups, func(c *result.Consumer) string { return Optional(c.Goodput, Rate) })},
		goodRows(pick(groups, func(c *result.Consumer) *result.Good { return c.Good })),
		[]Row{row("healthy p99", groups, func(c *result.Consumer) string { return latencyP99(c.Latency) })},
	)}
}
