package scenarios

import (
	"math"
	"reflect"
	"time"

	"go.yaml.in/yaml/v4"
)

// Spread is a log-normal time, cut off at its 99.99th percentile. The zero value is none.
type Spread struct {
	P50, P99 time.Duration
}

const (
	// The 99th and 99.99th percentiles of the standard normal distribution.
	normalP99, normalCutoff = 2.3263478740408408, 3.719016485455709
	// maxSpread is the most that p99 can be, in p50s. Beyond it, a handful of attempts would decide a run.
	maxSpread = 1000
)

// IsSet is false where every attempt takes the same time.
func (s Spread) IsSet() bool { return s.P50 != 0 }

func (s Spread) sigma() float64 { return math.Log(float64(s.P99)/float64(s.P50)) / normalP99 }

// Variation is about the standard deviation as a share of the mean; 0 for work that does not spread.
func (s Spread) Variation() float64 {
	if !s.IsSet() {
		return 0
	}
	return math.Sqrt(math.Expm1(s.sigma() * s.sigma()))
}

func (s Spread) times(factor float64) time.Duration {
	return time.Duration(math.Round(float64(s.P50) * factor))
}

// Quantile is the time within which a share of attempts, from 0 to 1, is over.
func (s Spread) Quantile(share float64) time.Duration {
	normal := min(max(math.Sqrt2*math.Erfinv(2*share-1), -normalCutoff), normalCutoff)
	return s.times(math.Exp(s.sigma() * normal))
}

// Mean allows for the cutoff.
func (s Spread) Mean() time.Duration {
	above := func(normal float64) float64 { return math.Erfc(normal/math.Sqrt2) / 2 }
	sigma := s.sigma()
	between := math.Exp(sigma*sigma/2) * (above(-normalCutoff-sigma) - above(normalCutoff-sigma))
	return s.times(between + 2*math.Cosh(sigma*normalCutoff)*above(normalCutoff))
}

// workDoc is a time, or a map with a spread.
type workDoc struct {
	origin `yaml:"-"`
	fixed  duration
	P50    duration `yaml:"p50" need:"key positive"`
	P99    duration `yaml:"p99" need:"key positive"`
}

func (d *workDoc) decodeNode(p *problems, n *yaml.Node, f field) {
	if n.Kind == yaml.ScalarNode {
		decode(p, n, reflect.ValueOf(&d.fixed).Elem(), f)
		return
	}
	if lookup(n, "p50") == nil && lookup(n, "p99") == nil {
		p.fail(lineOf(n), "work: write a time such as 5ms, or a spread such as {p50: 5ms, p99: 80ms}")
		return
	}
	decodeStruct(p, n, reflect.ValueOf(d).Elem(), f)
	switch p50, p99, at := time.Duration(d.P50), time.Duration(d.P99), blame(d.at("p50"), d.at("p99")); {
	case p99 < p50:
		p.fail(at, "work: p99 of %s is below p50 of %s; write a p99 of at least %[2]s", p99, p50)
	case float64(p99) > maxSpread*float64(p50):
		p.fail(at, "work: p99 of %s is more than %d times p50; write a p99 of at most %s", p99, maxSpread, maxSpread*p50)
	}
}

func (d workDoc) IsZero() bool { return d.fixed == 0 && d.P50 == 0 }

func (d workDoc) MarshalYAML() (any, error) {
	if d.P50 == 0 {
		return d.fixed.MarshalYAML()
	}
	type asMap workDoc
	return asMap(d), nil
}

func (d *workDoc) spread() Spread { return Spread{time.Duration(d.P50), time.Duration(d.P99)} }

func (d *workDoc) mean() time.Duration {
	if s := d.spread(); s.IsSet() {
		return s.Mean()
	}
	return time.Duration(d.fixed)
}

func (writer) work(mean time.Duration, s Spread) workDoc {
	if s.IsSet() {
		return workDoc{P50: duration(s.P50), P99: duration(s.P99)}
	}
	return workDoc{fixed: duration(mean)}
}
