package runner

import (
	"cmp"
	"context"

	"dlxbench/runner/internal/cost"
	"dlxbench/runner/internal/link"
)

// Exporter is the Prometheus plugin of one node.
type Exporter = cost.Exporter

// ParseExporter reads the URL of a node's metrics. Neither its result nor its error shows the password.
func ParseExporter(url string, endpoint Endpoint) (*Exporter, error) {
	return cost.ParseExporter(url, endpoint)
}

// MeterProcesses makes a meter for a throwaway broker. It takes a moment, to see the broker idle.
func MeterProcesses(ctx context.Context, nodes cost.Processes) *Meter {
	return cost.OfProcesses(ctx, nodes)
}

// MeterMetrics makes a meter for a given broker, or says why the exporters are not its nodes'. It takes up to 2 s, to see the broker idle.
func MeterMetrics(ctx context.Context, exporters []*Exporter, endpoints []Endpoint) (*Meter, error) {
	l, err := link.NewDialer(endpoints, "-").Dial(ctx, "cluster name")
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	cluster, _ := l.Connection.Properties["cluster_name"].(string)
	l.Close()
	return cost.OfMetrics(ctx, exporters, cluster)
}
