package tui

import (
	"strings"

	"dlxbench/report"
)

// servicesLine is for the header, where the findings page has room for more.
func (v view) servicesLine() string {
	var items []string
	for _, s := range v.current().totals.Services {
		item := v.dim.on("service ") + report.Plain(s.Name)
		if s.Exits > 0 {
			item += v.bad.on(" ✗ exits " + report.Count(s.Exits))
		}
		items = append(items, item)
	}
	if run := v.current().totals; len(items) == 1 {
		return items[0] + v.dim.on(" · "+report.Plain(strings.Join(report.ServiceFacts(run, run.Services[0].Name), " · ")))
	}
	return strings.Join(items, "  ")
}

func (v view) servicesPanel() panel {
	return panel{"Services", func(width, _ int) []string { return v.serviceRows(width) }}
}

func (v view) serviceRows(width int) (lines []string) {
	run := v.current().totals
	for _, s := range run.Services {
		items := []string{v.strong.on(report.Plain(s.Name))}
		for _, fact := range report.ServiceFacts(run, s.Name) {
			items = append(items, v.dim.on("· ")+report.Plain(fact))
		}
		lines = append(lines, pack(items, "  ", width)...)
	}
	return lines
}
