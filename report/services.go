package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"dlxbench/result"
)

// maxRetryGaps keeps a service that retries for ever from filling the table.
const maxRetryGaps = 6

func serviceSections(runs []*result.Run) (sections []Section) {
	var names []string
	for _, run := range runs {
		for _, s := range run.Services {
			if !slices.Contains(names, s.Name) {
				names, sections = append(names, s.Name), append(sections, serviceSection(runs, s.Name))
			}
		}
	}
	return sections
}

func serviceSection(runs []*result.Run, name string) Section {
	services := pick(runs, func(r *result.Run) *result.Service { return r.Service(name) })
	section := Section{Title: "Service " + name, Rows: []Row{
		row("done by", services, func(s *result.Service) string { return s.Done }),
		row("exits of its own", only(services, watched), func(s *result.Service) string { return Count(s.Exits) }),
		row("CPU time", services, func(s *result.Service) string { return Optional(s.CPU, Seconds) }),
		row("peak memory", services, func(s *result.Service) string { return Optional(s.MaxRSS, memory) }),
		row("prefetch", runs, func(r *result.Run) string { return prefetch(r, name) }),
	}}
	for i := range maxRetryGaps + 1 {
		retried := only(services, func(s *result.Service) bool { return i < len(s.RetryGaps) && s.RetryGaps[i].Count > 0 })
		gaps := row(fmt.Sprintf("attempt %d to %d", i+1, i+2), retried, func(s *result.Service) string { return retryGap(s.RetryGaps[i]) })
		if i < maxRetryGaps {
			section.Rows = append(section.Rows, gaps)
		} else if gaps.measured() {
			section.Note = "result.json has the times between later attempts."
		}
	}
	section.Rows = append(section.Rows, row("output", services, func(s *result.Service) string { return cmp.Or(s.Output, NotMeasured) }))
	section.Rows = slices.DeleteFunc(section.Rows, func(r Row) bool { return !r.measured() })
	return section
}

// watched is false for a service that the user started, whose exits nobody saw.
func watched(s *result.Service) bool { return s.Exits > 0 || s.CPU != nil || s.Output != "" }

func memory(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func prefetch(run *result.Run, name string) string {
	switch s, c := run.Service(name), run.Consumer(name); {
	case s == nil:
		return NotMeasured
	case s.Prefetch != nil && *s.Prefetch == 0:
		return "unlimited"
	case s.Prefetch != nil:
		return Count(int64(*s.Prefetch))
	case c != nil && c.Attempts > 0: // it got messages without subscribing
		return "none (polls)"
	default:
		return NotMeasured
	}
}

func retryGap(gap result.RetryGap) string {
	if Seconds(gap.Min) == Seconds(gap.Max) {
		return Seconds(gap.Mean)
	}
	return fmt.Sprintf("%s (%s to %s)", Seconds(gap.Mean), Seconds(gap.Min), Seconds(gap.Max))
}

// ServiceFacts lists what is known so far of one service of a run, such as "prefetch: 10". They are not yet escaped.
func ServiceFacts(run *result.Run, name string) (facts []string) {
	for _, r := range serviceSection([]*result.Run{run}, name).Rows {
		facts = append(facts, r.Label+": "+r.Cells[0].Text)
	}
	return facts
}
