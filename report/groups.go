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

func groupOf(run *result.Run, name string) *result.Consumer {
	if i := slices.IndexFunc(run.Consumers, func(c result.Consumer) bool { return c.Name == name }); i >= 0 {
		return &run.Consumers[i]
	}
	return nil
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
	worst := slices.SortedStableFunc(slices.Values(names), func(a, b string) int {
		return cmp.Or(cmp.Compare(left[b], left[a]), cmp.Compare(slowest[b], slowest[a]))
	})[:min(limit, len(names))]
	for _, name := range names {
		if slices.Contains(worst, name) {
			sections = append(sections, groupSection(runs, name))
		}
	}
	if shown := len(sections); shown > 0 && shown < len(names) {
		sections[shown-1].Note = fmt.Sprintf("These are the %d worst of %d groups; result.json has them all.", shown, len(names))
	}
	return sections
}

func groupSection(runs []*result.Run, name string) Section {
	groups := pick(runs, func(r *result.Run) *result.Consumer { return groupOf(r, name) })
	return Section{Title: "Consumer group " + name, Rows: slices.Concat(
		[]Row{row("goodput", groups, func(c *result.Consumer) string { return Optional(c.Goodput, Rate) })},
		goodRows(pick(groups, func(c *result.Consumer) *result.Good { return c.Good })),
		[]Row{row("healthy p99", groups, func(c *result.Consumer) string { return latencyP99(c.Latency) })},
	)}
}
