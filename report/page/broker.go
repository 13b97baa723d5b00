package page

import (
	"strings"

	"dlxbench/report"
	"dlxbench/result"
)

func (v *view) broker() section {
	cpu := v.timeChart("CPU", axis{Label: "share of one core", Unit: unitShare}, v.charted...)
	memory := v.timeChart("Resident memory", sizeAxis("MB"), v.charted...)
	disk := v.timeChart("Disk added", sizeAxis("kB"), v.charted...)
	for _, run := range v.charted {
		cpu.add(overTime(v.lineOf(run), run, func(s *result.Sample) (float64, bool) {
			if s.Broker == nil {
				return 0, false
			}
			return s.Broker.Cores, true
		}))
		memory.add(overTime(v.lineOf(run), run, sizeIn(1e6, func(b *result.BrokerSample) *int64 { return b.Memory })))
		disk.add(overTime(v.lineOf(run), run, sizeIn(1e3, func(b *result.BrokerSample) *int64 { return b.Disk })))
	}
	return section{
		ID: "broker", Title: "What it cost the broker", Parts: []part{{Charts: []*chart{cpu, memory, disk}}},
		Intro: strings.TrimSpace("All nodes together. Memory starts from what earlier runs left. "+report.BrokerNote(v.charted)) + v.chartedNote(),
	}
}

func sizeAxis(unit string) axis {
	return axis{Label: unit, Unit: unitCount, format: func(v float64) string { return report.Number(v) + " " + unit }}
}

func sizeIn(unit float64, size func(*result.BrokerSample) *int64) func(*result.Sample) (float64, bool) {
	return func(s *result.Sample) (float64, bool) {
		if s.Broker == nil || size(s.Broker) == nil {
			return 0, false
		}
		return float64(*size(s.Broker)) / unit, true
	}
}
