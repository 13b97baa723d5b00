package result

// Source is how a broker's cost was read.
type Source string

// The sources.
const (
	// FromProcesses is the system's account of a throwaway broker.
	FromProcesses Source = "processes"
	// FromMetrics is RabbitMQ's Prometheus plugin. It includes other tenants, and its CPU time leaves out the kernel's.
	FromMetrics Source = "metrics"
)

// Broker is what the run was played against, and what the run cost it from the first publish to the
// end of the drain. The figures are sums over its nodes.
type Broker struct {
	Version string `json:"version" merge:"same"`
	Nodes   *int   `json:"nodes" unit:"count" merge:"same"` // known only for a broker that dlxbench started

	Source  Source   `json:"source,omitempty" merge:"any"` // "" if its cost was not measured
	CPU     *float64 `json:"cpu" unit:"seconds" merge:"max" is:"untimed,cpu,accrues"`
	IdleCPU *float64 `json:"idle_cpu" unit:"seconds" merge:"derived" is:"untimed,cpu"` // the part of CPU that it would have used without the run
	// CPUPerMessage is CPU less IdleCPU, for each published message.
	CPUPerMessage *float64 `json:"cpu_per_message" unit:"seconds" merge:"derived" is:"untimed,cpu"`
	MaxMemory     *int64   `json:"max_memory" unit:"bytes" merge:"max" is:"accrues"` // resident
	MaxDisk       *int64   `json:"max_disk" unit:"bytes" merge:"max" is:"accrues"`   // above the least that it had used in the run
}

// CPUPer shares out what the load added to the idle broker's CPU. It is nil where that is
// less than a quarter of the idle time, which varies by as much.
func (b Broker) CPUPer(messages int64) *float64 {
	if b.CPU == nil || b.IdleCPU == nil || messages == 0 || *b.CPU <= 1.25**b.IdleCPU {
		return nil
	}
	return new((*b.CPU - *b.IdleCPU) / float64(messages))
}

// BrokerSample is what the broker used at its last reading before the end of an interval.
type BrokerSample struct {
	Cores  float64 `json:"cores" unit:"plain" merge:"max"` // seconds of CPU a second
	Memory *int64  `json:"memory,omitempty" unit:"bytes" merge:"max"`
	Disk   *int64  `json:"disk,omitempty" unit:"bytes" merge:"max"` // as Broker.MaxDisk
}

// join keeps the peaks, and gives the next sample's cores its share of the time.
func (s BrokerSample) join(next BrokerSample, share float64) BrokerSample {
	higher := func(a, b int64) int64 { return max(a, b) }
	return BrokerSample{s.Cores + share*(next.Cores-s.Cores), joinOptional(s.Memory, next.Memory, higher), joinOptional(s.Disk, next.Disk, higher)}
}

// Footprint is what a growing queue takes of the broker's memory or of its disk.
type Footprint struct {
	PerMessage float64 `json:"per_message" unit:"bytes"`
	// AlarmIn is the time from the end of the run until the broker blocks publishers, at the queue's growth.
	// It is nil if the queue levels off before that, or the limit is not known.
	AlarmIn *float64 `json:"alarm_in" unit:"seconds" is:"untimed,useful"`
}
