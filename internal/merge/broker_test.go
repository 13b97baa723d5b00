package merge

import (
	"testing"
	"time"

	"dlxbench/result"
)

func TestShardsDoNotAddUpTheBrokersCost(t *testing.T) {
	shared := func(cpu float64) result.Broker {
		return result.Broker{Source: result.FromMetrics, CPU: &cpu, IdleCPU: new(1.0), MaxMemory: new(int64(100 * cpu))}
	}
	own := func(cpu, each float64) result.Broker {
		return result.Broker{Source: result.FromProcesses, CPU: &cpu, CPUPerMessage: &each, MaxMemory: new(int64(100 * cpu))}
	}
	for name, c := range map[string]struct {
		first, second result.Broker
		late          time.Duration
		each          float64 // 0 for not measured
	}{
		"one broker":            {shared(8), shared(9), 0, 0.125},
		"read by one shard":     {result.Broker{}, shared(9), 0, 0.125},
		"one broker, in turn":   {shared(8), shared(9), time.Second, 0},
		"a broker for each one": {own(8, 0.25), own(9, 0.5), time.Second, 0.4375},
	} {
		first, second := shardOf(0, 16, time.Millisecond, 0), shardOf(1, 48, time.Millisecond, c.late)
		first.Runs[0].Broker, second.Runs[0].Broker = c.first, c.second
		merged, err := Shards([]result.Named{first, second})
		if err != nil {
			t.Fatal(err)
		}
		b := merged.Runs[0].Broker
		if *b.CPU != 9 || *b.MaxMemory != 900 || (b.CPUPerMessage == nil) != (c.each == 0) || c.each != 0 && *b.CPUPerMessage != c.each {
			t.Errorf("%s: %v s, %d bytes, and %v a message", name, *b.CPU, *b.MaxMemory, b.CPUPerMessage)
		}
	}
}
