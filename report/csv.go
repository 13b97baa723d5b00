package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dlxbench/result"
)

var (
	csvRunColumns    = []string{"run", "variant", "sweep_path", "sweep_value", "broker", "repeat"}
	csvSampleColumns = []string{"t", "span", "offered", "published", "delivered", "processed", "failed", "poison", "blocked"}
	csvTimingColumns = []string{"count", "min", "p50", "p99", "max"}
	csvBrokerColumns = []string{"broker_cores", "broker_memory", "broker_disk"}
	negativeNumber   = regexp.MustCompile(`^-[0-9]+(\.[0-9]+)?$`)
)

// CSV writes the time series of all runs under one header, a row for each interval of each run.
func CSV(w io.Writer, r *result.Result) error {
	var samples []result.Sample
	for _, run := range r.Runs {
		samples = append(samples, run.Series...)
	}
	polled := namesIn(samples, func(s result.Sample) map[string]int64 { return s.Depth })
	waits := namesIn(samples, func(s result.Sample) map[string]result.Percentiles { return s.Late })
	header, totals := csvHeader(polled, waits), csvTotals(r)
	withBroker := brokerMeasured(r)
	if withBroker {
		header = append(header, csvBrokerColumns...)
	}
	for _, column := range totals {
		header = append(header, "run_"+column.name)
	}
	out := csv.NewWriter(w)
	if err := out.Write(header); err != nil {
		return err
	}
	for i, run := range r.Runs {
		sweep := cmp.Or(run.Sweep, &result.Sweep{})
		cells := []string{
			strconv.Itoa(i + 1), csvText(run.Variant), csvText(sweep.Path), csvText(sweep.Value),
			csvText(run.Broker.Version), strconv.Itoa(max(run.Repeat, 1)),
		}
		var whole []string
		for _, column := range totals {
			whole = append(whole, column.cell(run))
		}
		for _, sample := range run.Series {
			if cells = appendSample(cells[:len(csvRunColumns)], sample, polled, waits); withBroker {
				cells = appendBroker(cells, sample.Broker)
			}
			cells = append(cells, whole...)
			if err := out.Write(cells); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}

func csvHeader(polled, waits []string) []string {
	header := slices.Concat(csvRunColumns, csvSampleColumns)
	for _, column := range csvTimingColumns {
		header = append(header, "latency_"+column)
	}
	for _, queue := range polled {
		header = append(header, "depth["+Plain(queue)+"]")
	}
	for _, queue := range waits {
		for _, column := range csvTimingColumns {
			header = append(header, "late_"+column+"["+Plain(queue)+"]")
		}
	}
	return header
}

func appendSample(cells []string, s result.Sample, polled, waits []string) []string {
	cells = append(cells, csvNumber(s.T), csvNumber(s.Span), csvOptional(s.Offered), csvCount(s.Published), csvCount(s.Delivered),
		csvCount(s.Processed), csvCount(s.Failed), csvCount(s.Poison), csvNumber(s.Blocked))
	cells = appendTimings(cells, *cmp.Or(s.Latency, &result.Percentiles{}))
	for _, queue := range polled {
		text := ""
		if depth, ok := s.Depth[queue]; ok {
			text = csvCount(depth)
		}
		cells = append(cells, text)
	}
	for _, queue := range waits {
		cells = appendTimings(cells, s.Late[queue])
	}
	return cells
}

func appendTimings(cells []string, p result.Percentiles) []string {
	if p.Count == 0 {
		return append(cells, make([]string, len(csvTimingColumns))...)
	}
	return append(cells, csvCount(p.Count), csvNumber(p.Min), csvNumber(p.P50), csvNumber(p.P99), csvNumber(p.Max))
}

func brokerMeasured(r *result.Result) bool {
	return slices.ContainsFunc(r.Runs, func(run *result.Run) bool { return run.Broker.Source != "" })
}

func appendBroker(cells []string, b *result.BrokerSample) []string {
	if b == nil {
		return append(cells, make([]string, len(csvBrokerColumns))...)
	}
	return append(cells, csvNumber(b.Cores), csvOptional(b.Memory), csvOptional(b.Disk))
}

func csvCount(n int64) string { return strconv.FormatInt(n, 10) }

func csvNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func csvOptional[N int64 | float64](v *N) string {
	if v == nil {
		return ""
	}
	return csvNumber(float64(*v))
}

// csvText puts an apostrophe before text that a spreadsheet would run as a formula.
func csvText(text string) string {
	if text = Plain(text); strings.IndexAny(text, "=+-@") == 0 && !negativeNumber.MatchString(text) {
		return "'" + text
	}
	return text
}
