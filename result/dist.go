package result

import (
	"math"
	"time"
)

// Dist is a distribution of times. Min, Max and Mean are exact; a percentile is
// within 0.1% of its distance from Histogram.Origin, or a microsecond.
type Dist struct {
	Count     int64      `json:"count" unit:"count"`
	Min       float64    `json:"min" unit:"seconds"`
	Mean      float64    `json:"mean" unit:"seconds"`
	P50       float64    `json:"p50" unit:"seconds"`
	P90       float64    `json:"p90" unit:"seconds"`
	P99       float64    `json:"p99" unit:"seconds"`
	P999      float64    `json:"p999" unit:"seconds"`
	Max       float64    `json:"max" unit:"seconds"`
	Histogram *Histogram `json:"histogram,omitempty"`
}

// Histogram holds microseconds above and below Origin, each side as a base64 HdrHistogram (V2, compressed).
type Histogram struct {
	Origin float64 `json:"origin,omitempty"`
	Above  string  `json:"above,omitempty"`
	Below  string  `json:"below,omitempty"`
}

// Latency is a Dist of times to success, where messages still waiting at the end enter at their age.
type Latency struct {
	Dist
	Unfinished int64    `json:"unfinished" unit:"count" merge:"sum"`
	Youngest   *float64 `json:"youngest_unfinished,omitempty" unit:"seconds" merge:"min"` // the lowest of those ages
}

// LowerBound tells whether one of the percentiles (or Min or Max) rests on unfinished
// messages, so that the true value may be higher. The mean always does if any is unfinished.
func (l *Latency) LowerBound(value float64) bool {
	// A percentile may read up to 0.1% below the age that it came from.
	return l.Youngest != nil && value >= *l.Youngest*0.999
}

// Ratio is part ÷ whole, or nil if there is no whole.
func Ratio(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// Duration turns a stored time into a time.Duration.
func Duration(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }
