package cost

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"dlxbench/result"
)

// The metrics of RabbitMQ's Prometheus plugin that are read.
const (
	identity = "rabbitmq_identity_info"
	// Erlang's runtime is the VM's time in user mode; no metric has its time in the kernel.
	runtimeMillis, wallMillis   = "erlang_vm_statistics_runtime_milliseconds", "erlang_vm_statistics_wallclock_time_milliseconds"
	runtimeSeconds, wallSeconds = "erlang_vm_statistics_runtime_seconds_total", "erlang_vm_statistics_wallclock_time_seconds_total"
	// The node works these out together, every collect_statistics_interval: 5 s unless it is set.
	uptime                = "rabbitmq_erlang_uptime_seconds"
	resident, memoryLimit = "rabbitmq_process_resident_memory_bytes", "rabbitmq_resident_memory_limit_bytes"
	freeDisk, diskLimit   = "rabbitmq_disk_space_available_bytes", "rabbitmq_disk_space_available_limit_bytes"
)

var wantedMetrics = []string{identity, runtimeMillis, wallMillis, runtimeSeconds, wallSeconds, uptime, resident, memoryLimit, freeDisk, diskLimit}

// A scrape costs the node about 10 ms.
const metricsInterval = time.Second

// OfMetrics makes a meter for a given broker, and sees it idle. Each exporter must be a different node of the named cluster.
func OfMetrics(ctx context.Context, exporters []*Exporter, cluster string) (*Meter, error) {
	m := &Meter{source: result.FromMetrics, interval: metricsInterval}
	given := map[string]*Exporter{}
	for _, e := range exporters {
		s, err := e.scrape(ctx)
		if err != nil {
			return nil, err
		}
		switch _, _, timed := s.times(); {
		case s.node == "" || !timed:
			return nil, fmt.Errorf("%s does not have the metrics of a RabbitMQ node; give the /metrics of its plugin rabbitmq_prometheus, usually on port 15692", e)
		case s.cluster != cluster && cluster != "":
			return nil, fmt.Errorf("%s belongs to the cluster %q, and the run is on %q", e, s.cluster, cluster)
		case given[s.node] != nil:
			return nil, fmt.Errorf("%s and %s are both the node %q; give each node once", given[s.node], e, s.node)
		}
		given[s.node], m.gauges = e, append(m.gauges, &metricsGauge{exporter: e, node: s.node})
	}
	m.learnIdle(ctx)
	return m, nil
}

// metricsGauge reads one node through its exporter.
type metricsGauge struct {
	exporter *Exporter
	node     string
	wall     time.Duration
	life     int
}

func (g *metricsGauge) read(ctx context.Context, _ bool) (reading, error) {
	s, err := g.exporter.scrape(ctx)
	if err != nil {
		return reading{}, err
	}
	cpu, wall, timed := s.times()
	if !timed || s.node != g.node { // as behind a load balancer
		return reading{}, fmt.Errorf("%s no longer answers for the node %q", g.exporter, g.node)
	}
	if wall < g.wall {
		g.life++
	}
	g.wall = wall
	return reading{
		at: time.Now(), cpu: cpu, life: g.life, refreshed: result.Duration(s.values[uptime]),
		memory: s.bytes(resident, ""), memoryRoom: s.bytes(memoryLimit, resident), disk: s.bytes("", freeDisk), diskRoom: s.bytes(freeDisk, diskLimit),
	}, nil
}

// times gives the node's CPU time and age. In 4.2 the metrics that are named seconds hold milliseconds, which the uptime gives away.
func (s scrape) times() (cpu, wall time.Duration, known bool) {
	used, age := cmp.Or(s.values[runtimeMillis], s.values[runtimeSeconds]), cmp.Or(s.values[wallMillis], s.values[wallSeconds])
	inMillis := s.values[runtimeMillis] > 0
	unit := 1.0
	if inMillis || age > 500*s.values[uptime] {
		unit = 1e-3
	}
	return result.Duration(used * unit), result.Duration(age * unit), used > 0 && age > 0 && (inMillis || s.values[uptime] > 0)
}

// bytes is one metric less another, where "" stands for 0. It is nil if the node does not know either.
func (s scrape) bytes(plus, minus string) *int64 {
	for _, name := range []string{plus, minus} {
		if value, given := s.values[name]; name != "" && (!given || math.IsNaN(value) || math.IsInf(value, 0)) {
			return nil
		}
	}
	return new(int64(s.values[plus] - s.values[minus]))
}
