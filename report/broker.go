package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dlxbench/internal/figure"
	"dlxbench/internal/notation"
	"dlxbench/result"
)

// Bytes writes a size as a check's value is written: 153.2 MB.
func Bytes(n int64) string { return InUnit(figure.UnitBytes, float64(n)) }

// BrokerNote says what is in the figures of a broker that was read through its metrics; else it is "".
func BrokerNote(runs []*result.Run) string {
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Broker.Source == result.FromMetrics }) {
		return "From the broker's metrics: other tenants are included, and CPU time in the kernel is not."
	}
	return ""
}

// costNote gives the most that any run of a result's Focus cost the broker.
func costNote(r *result.Result) string {
	runs, opening := r.Focus().Runs, "The"
	if r.Tune != nil {
		opening = "With the first candidate, the"
	} else if r.Searched() {
		opening = "At capacity, the"
	}
	var parts []string
	for _, cost := range [][2]string{{"broker.cpu_per_message", " of CPU a message"}, {"broker.max_memory", " of memory"}, {"broker.max_disk", " of disk"}} {
		path := figure.MustParsePath(cost[0])
		value := func(run *result.Run) float64 { return *cmp.Or(path.Values(run)[0].Value, new(-1.0)) }
		if most := Highest(runs, 1, value); len(most) > 0 && value(most[0]) >= 0 {
			parts = append(parts, at(cost[0])(most[0])+cost[1])
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.TrimSpace(opening + " broker's peak cost was " + english.WordSeries(parts, "and") + ". " + BrokerNote(runs))
}

// brokerSection has the footprint of each queue that showed one.
func brokerSection(runs []*result.Run) Section {
	section := Section{Title: "Cost to the broker", Note: BrokerNote(runs), Rows: []Row{
		row("CPU a message", runs, at("broker.cpu_per_message")),
		row("most memory", runs, at("broker.max_memory")),
		row("most disk added", runs, at("broker.max_disk")),
	}}
	if len(runs) > 1 {
		section.Note = strings.TrimSpace("Memory includes what earlier runs left. " + section.Note)
	}
	for _, name := range namesIn(runs, func(r *result.Run) map[string]*result.Queue { return r.Queues }) {
		queues := pick(runs, func(r *result.Run) *result.Queue { return r.Queues[name] })
		section.Rows = slices.Concat(section.Rows,
			footprintRows("memory", name, pick(queues, func(q *result.Queue) *result.Footprint { return q.Memory })),
			footprintRows("disk", name, pick(queues, func(q *result.Queue) *result.Footprint { return q.Disk })))
	}
	return section
}

func footprintRows(resource, queue string, footprints []*result.Footprint) []Row {
	return whereMeasured(
		row(queue+": "+resource+" a message", footprints, func(f *result.Footprint) string { return Bytes(int64(f.PerMessage)) }),
		row(queue+": "+resource+" alarm in", footprints, func(f *result.Footprint) string { return Optional(f.AlarmIn, notation.Span) }),
	)
}
