//go:build unix

package cli

import (
	"strings"
	"testing"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
)

func TestCommandsOnABrokerWithMetrics(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Own(t, broker.Options{Prometheus: true})
	runScripts(t, "testdata/metered", []string{"URL=" + cluster.URLs()[0], "METRICS=" + strings.TrimPrefix(cluster.PrometheusURL(1), "http://")})
}
