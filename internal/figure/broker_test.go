package figure

import (
	"testing"

	"dlxbench/result"
)

func TestAPartOfTheBrokersCPUCanOnlyFailALimit(t *testing.T) {
	for _, c := range []struct {
		source result.Source
		check  string
		want   result.Verdict
	}{
		{result.FromProcesses, "broker.cpu_per_message < 200us", result.Pass},
		{result.FromMetrics, "broker.cpu_per_message < 200us", result.Unknown},
		{result.FromMetrics, "broker.cpu_per_message < 50us", result.Fail},
		{result.FromMetrics, "broker.max_memory < 1GB", result.Pass},
		{result.FromMetrics, "broker.max_disk < 1GB", result.Unknown},
	} {
		run := &result.Run{Broker: result.Broker{Source: c.source, CPUPerMessage: new(100e-6), MaxMemory: new(int64(1e8))}}
		if got := Evaluate(run, c.check); got.Verdict != c.want {
			t.Errorf("from %s, %+v; want %s", c.source, got, c.want)
		}
	}
}
