package metrics

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"dlxbench/result"
)

// family is a metric; each also has the label variant.
type family struct {
	name   string
	kind   prometheus.ValueType
	help   string
	labels []string
}

const (
	counter = prometheus.CounterValue
	gauge   = prometheus.GaugeValue
	summary = prometheus.UntypedValue // the library has no value type for it
)

var (
	published      = family{"messages_published_total", counter, "First publishes.", nil}
	processed      = family{"messages_processed_total", counter, "Messages that a handler succeeded with.", nil}
	duplicates     = family{"messages_duplicated_total", counter, "Successes after a message's first.", nil}
	nacked         = family{"publishes_nacked_total", counter, "First publishes that the broker nacked.", nil}
	returned       = family{"publishes_returned_total", counter, "First publishes that the broker could not route.", nil}
	blocked        = family{"publish_blocked_seconds_total", counter, "Time for which the broker blocked publishers.", nil}
	deliveries     = family{"deliveries_total", counter, "Deliveries to handlers.", nil}
	poison         = family{"poison_deliveries_total", counter, "Deliveries of messages that can never succeed.", nil}
	failed         = family{"attempts_failed_total", counter, "Attempts that failed.", nil}
	moves          = family{"flow_messages_total", counter, "Moves seen on an edge of the topology.", []string{"from", "move", "to", "dead_end"}}
	depth          = family{"queue_depth_messages", gauge, "Ready and unacknowledged messages.", []string{"queue", "role"}}
	runPhase       = family{"phase", gauge, "1 for the phase that the run is in.", []string{"phase"}}
	saturated      = family{"harness_saturated", gauge, "1 if dlxbench is short of CPU, which distorts timings.", nil}
	brokerCPU      = family{"broker_cpu_seconds_total", counter, "CPU time of the broker during runs.", nil}
	brokerMemory   = family{"broker_max_memory_bytes", gauge, "The most resident memory that the broker has had in this run.", nil}
	brokerDisk     = family{"broker_max_disk_bytes", gauge, "The most that the broker has added to its disk in this run.", nil}
	latency        = family{"latency_seconds", summary, "Scheduled send to success, for messages that never fail.", nil}
	retriedLatency = family{"retried_latency_seconds", summary, "Scheduled send to success, for messages that failed first.", nil}
	lateness       = family{"lateness_seconds", summary, "Actual wait minus nominal.", []string{"queue"}}
)

func (all readings) addRun(variant string, run *result.Run) {
	for f, count := range map[*family]int64{
		&published: run.Publish.Count, &processed: run.Messages.Processed, &duplicates: run.Messages.Duplicates,
		&nacked: run.Publish.Nacked, &returned: run.Publish.Returned,
		&deliveries: run.Deliveries.Count, &poison: run.Poison.Deliveries, &failed: run.Deliveries.Failed,
	} {
		all.add(f, float64(count), variant)
	}
	all.add(&blocked, run.Publish.Blocked, variant)
	all.add(&saturated, oneIf(run.Harness.Saturated), variant)
	if cpu := run.Broker.CPU; cpu != nil {
		all.add(&brokerCPU, *cpu, variant)
	}
	for f, bytes := range map[*family]*int64{&brokerMemory: run.Broker.MaxMemory, &brokerDisk: run.Broker.MaxDisk} {
		if bytes != nil {
			all.add(f, float64(*bytes), variant)
		}
	}
	for _, flow := range run.Flows {
		all.add(&moves, float64(flow.Count), variant, flow.From, string(flow.Move), strings.Join(flow.To, ","), string(flow.DeadEnd))
	}
	for name, q := range run.Queues {
		if q.Depth != nil {
			all.add(&depth, float64(*q.Depth), variant, name, q.Role)
		}
	}
	if run.Latency != nil {
		all.addDist(&latency, &run.Latency.Dist, variant)
	}
	all.addDist(&retriedLatency, run.RetriedLatency, variant)
	for name, delay := range run.Delays {
		all.addDist(&lateness, delay.Late, variant, name)
	}
}

func oneIf(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
