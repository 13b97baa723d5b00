package result

import "math"

// Sample is one interval of a run. Counts are of the interval; divide by Span for a rate.
type Sample struct {
	T         float64                `json:"t" unit:"seconds" merge:"derived"` // its end, since the first publish was due
	Span      float64                `json:"span" unit:"seconds" merge:"derived"`
	Offered   *float64               `json:"offered,omitempty" unit:"plain" merge:"sum"` // publishes due; nil if a publisher runs at max
	Published int64                  `json:"published" unit:"count" merge:"sum" is:"useful"`
	Delivered int64                  `json:"delivered" unit:"count" merge:"sum"`
	Processed int64                  `json:"processed" unit:"count" merge:"sum" is:"useful"` // first successes
	Failed    int64                  `json:"failed" unit:"count" merge:"sum"`
	Poison    int64                  `json:"poison" unit:"count" merge:"sum"`              // deliveries of poison
	Blocked   float64                `json:"blocked,omitempty" unit:"seconds" merge:"max"` // the part of Span in which publishes were blocked
	Latency   *Percentiles           `json:"latency,omitempty"`
	Late      map[string]Percentiles `json:"late,omitempty"`                           // by wait queue
	Depth     map[string]int64       `json:"depth,omitempty" unit:"count" merge:"sum"` // of the queues that were polled
	Flows     []int64                `json:"flows,omitempty" unit:"count" merge:"sum"` // by index in Run.Flows; may be shorter
	Broker    *BrokerSample          `json:"broker,omitempty"`
}

// Percentiles summarises the timings of one interval.
type Percentiles struct {
	Count int64   `json:"count" unit:"count" merge:"sum"`
	Min   float64 `json:"min" unit:"seconds" merge:"min"`
	P50   float64 `json:"p50" unit:"seconds" merge:"max"`
	P99   float64 `json:"p99" unit:"seconds" merge:"max"`
	Max   float64 `json:"max" unit:"seconds" merge:"max"`
}

// MaxSamples bounds a stored series, however long the run.
const MaxSamples = 720

// Series collects samples, and widens them when there would be more than MaxSamples.
type Series struct {
	Samples []Sample
	halved  int // each stored sample stands for 1<<halved added ones
	inLast  int
}

// Add appends a sample. It never changes the maps or slices of one that it was given.
func (s *Series) Add(sample Sample) {
	if s.inLast > 0 && s.inLast < 1<<s.halved {
		last := &s.Samples[len(s.Samples)-1]
		*last = last.Join(sample)
		s.inLast++
		return
	}
	if len(s.Samples) == MaxSamples {
		for i := range MaxSamples / 2 {
			s.Samples[i] = s.Samples[2*i].Join(s.Samples[2*i+1])
		}
		s.Samples = s.Samples[:MaxSamples/2]
		s.halved++
	}
	s.Samples = append(s.Samples, sample)
	s.inLast = 1
}

// Join makes one sample of s and the one after it. Counts add up; depths and
// percentiles keep the higher value, so that a peak survives.
func (s Sample) Join(next Sample) Sample {
	joined := Sample{
		T:         next.T,
		Span:      s.Span + next.Span,
		Published: s.Published + next.Published,
		Delivered: s.Delivered + next.Delivered,
		Processed: s.Processed + next.Processed,
		Failed:    s.Failed + next.Failed,
		Blocked:   s.Blocked + next.Blocked,
		Poison:    s.Poison + next.Poison,
		Latency:   joinOptional(s.Latency, next.Latency, Percentiles.join),
		Offered:   joinOptional(s.Offered, next.Offered, func(a, b float64) float64 { return a + b }),
		Late:      joinMaps(s.Late, next.Late, Percentiles.join),
		Depth:     joinMaps(s.Depth, next.Depth, func(a, b int64) int64 { return max(a, b) }),
		Broker: joinOptional(s.Broker, next.Broker, func(a, b BrokerSample) BrokerSample {
			return a.join(b, next.Span/max(s.Span+next.Span, math.SmallestNonzeroFloat64))
		}),
		Flows: make([]int64, max(len(s.Flows), len(next.Flows))),
	}
	copy(joined.Flows, s.Flows)
	for i, n := range next.Flows {
		joined.Flows[i] += n
	}
	return joined
}

func (p Percentiles) join(q Percentiles) Percentiles {
	return Percentiles{p.Count + q.Count, min(p.Min, q.Min), max(p.P50, q.P50), max(p.P99, q.P99), max(p.Max, q.Max)}
}

func joinOptional[T any](a, b *T, join func(T, T) T) *T {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return new(join(*a, *b))
}

func joinMaps[T any](a, b map[string]T, join func(T, T) T) map[string]T {
	joined := make(map[string]T, len(a))
	for name, v := range a {
		joined[name] = v
	}
	for name, v := range b {
		if earlier, ok := joined[name]; ok {
			v = join(earlier, v)
		}
		joined[name] = v
	}
	return joined
}

// SampleInterval is the span of a sample, in seconds, until a long run widens it.
const SampleInterval = 0.25
