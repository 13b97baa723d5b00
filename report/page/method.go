package page

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"dlxbench/report"
)

func (v *view) method() section {
	var brokers []string
	var cpu, wake float64
	var memory int64
	for _, run := range v.Runs {
		broker := "RabbitMQ " + run.Broker.Version
		if nodes := run.Broker.Nodes; nodes != nil {
			broker += ", throwaway, " + english.Plural(*nodes, "node", "") + " on the same machine"
		}
		if !slices.Contains(brokers, broker) {
			brokers = append(brokers, broker)
		}
		if run.Elapsed > 0 {
			cpu = max(cpu, run.Harness.CPU/run.Elapsed)
		}
		wake = max(wake, run.Harness.OwnDelay())
		if run.Harness.MaxRSS != nil {
			memory = max(memory, *run.Harness.MaxRSS)
		}
	}
	load := "up to " + report.Share(cpu) + " of one core"
	if memory > 0 {
		load += " and " + humanize.IBytes(uint64(memory))
	}
	if wake > 0 {
		load += "; its own timers and stamps were up to " + report.Seconds(wake) + " late at p99"
	}
	p := part{Facts: []fact{
		{"Repeat it", shellescape.QuoteCommand(v.Command)},
		{"Started", v.Started.UTC().Format("2006-01-02 15:04:05 UTC")},
		{"Broker", strings.Join(brokers, "; ")},
		{"Machine", fmt.Sprintf("%s/%s, %s", v.Machine.OS, v.Machine.Arch, english.Plural(v.Machine.Cores, "core", ""))},
		{"Harness", "dlxbench " + v.Version + ": " + load},
	}}
	for _, run := range v.charted {
		if run.Expanded != "" {
			p.Sources = append(p.Sources, fact{v.labels[run], run.Expanded})
		}
	}
	return section{
		ID: "method", Title: "How it was measured", Parts: []part{p},
		Intro: "Load is open-loop: latency counts from the time a message was due. A delay runs from just before the write that " +
			"starts the wait to the next arrival, on one clock. After the drain, a census looked for every message by its id.",
	}
}
