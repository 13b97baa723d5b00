package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/play"
	"dlxbench/runner"
)

const brokerMetricsFlag = "broker-metrics"

func brokerMetricsURLFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name:  brokerMetricsFlag,
		Usage: "read that broker's CPU, memory and disk, other tenants included, from its Prometheus plugin at `URL`; repeat it for each node",
	}
}

// givenExporters returns the Prometheus plugins of the broker that the user named, if any.
func givenExporters(c *cli.Context, endpoints []runner.Endpoint) (exporters []*runner.Exporter, _ error) {
	for _, url := range c.StringSlice(brokerMetricsFlag) {
		if len(endpoints) == 0 {
			return nil, fmt.Errorf("--%s belongs to the broker of --url or %s; a throwaway broker is measured without it", brokerMetricsFlag, urlVariable)
		}
		exporter, err := runner.ParseExporter(url, endpoints[0])
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", brokerMetricsFlag, err)
		}
		exporters = append(exporters, exporter)
	}
	return exporters, nil
}

// givenMeter is nil if no exporter was named.
func (s *session) givenMeter() (*runner.Meter, error) {
	if len(s.exporters) == 0 {
		return nil, nil
	}
	meter, err := runner.MeterMetrics(s.Context.Context, s.exporters, s.endpoints)
	switch {
	case s.Err() != nil:
		return nil, play.ErrInterrupted
	case err != nil:
		return nil, fmt.Errorf("--%s: %w", brokerMetricsFlag, err)
	}
	return meter, nil
}
