package page

import (
	"strings"

	"dlxbench/report"
	"dlxbench/result"
)

func (v *view) broker() section {
	cpu := timeChart("CPU", axis{Label: "share of one core", Unit: unitShare}, v.charted...)
	memory := timeChart("Resident memory", axis{Label: "MB", Unit: unitCount}, v.charted...)
	disk := timeChart("Disk added", axis{Label: "kB", Unit: unitCount}, v.charted...)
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

func sizeIn(unit float64, size func(*result.BrokerSample) *int64) func(*result.Sample) (float64, bool) {
	return func(s *result.Sample) (float64, bool) {
		if s.Broker == nil || size(s.Broker) == nil {
			return 0, false
		}
		return float64(*size(s.Broker)) / unit, true
	}
}
