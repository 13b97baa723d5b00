package compare

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"dlxbench/internal/figure"
)

// The runs a side with which the U test can reach p < 0.05, and a median has a 95% interval.
const (
	RunsForSignificance = 4
	RunsForInterval     = 6
	intervalConfidence  = 0.95
)

// Outcome is what a comparison says of one figure.
type Outcome string

// The outcomes.
const (
	Better       Outcome = "better"
	Worse        Outcome = "worse"
	WorseInSome  Outcome = "worse in some runs" // than a baseline that was 0 in every run
	NoDifference Outcome = "no difference"
	TooFewRuns   Outcome = "cannot judge noise"
	OnlyBounded  Outcome = "only a lower bound"
	Unmeasured   Outcome = "not measured"
	Saturated    Outcome = "harness saturated"
)

// Figure is one measurement on both sides of a pair.
type Figure struct {
	Path         string      `json:"path"`
	Unit         figure.Unit `json:"unit"`
	LowerIsWorse bool        `json:"lower_is_worse"`
	Baseline     Estimate    `json:"baseline"`
	Other        Estimate    `json:"other"`
	Change       *float64    `json:"change"` // of the medians, as a share of the baseline's; nil from 0
	P            *float64    `json:"p"`      // of the Mann-Whitney U test; nil with too few runs
	Outcome      Outcome     `json:"outcome"`
}

// Estimate sums up one side's samples of a figure.
type Estimate struct {
	Values     []float64 `json:"values"`  // ascending
	Missing    int       `json:"missing"` // runs that did not measure it
	Median     *float64  `json:"median"`
	Low        *float64  `json:"low"` // the 95% interval of the median; nil with too few runs
	High       *float64  `json:"high"`
	LowerBound bool      `json:"lower_bound"` // some value is one
}

func (e Estimate) sample() *benchmath.Sample {
	return benchmath.NewSample(e.Values, &benchmath.DefaultThresholds)
}

func estimate(values []figure.Reading, runs int) Estimate {
	e := Estimate{Values: []float64{}}
	for _, v := range values {
		e.Values, e.LowerBound = append(e.Values, *v.Value), e.LowerBound || v.LowerBound
	}
	e.Missing = runs - len(values)
	if len(values) == 0 {
		return e
	}
	summary := benchmath.AssumeNothing.Summary(e.sample(), intervalConfidence)
	e.Median = &summary.Center
	if len(values) >= RunsForInterval {
		e.Low, e.High = &summary.Lo, &summary.Hi
	}
	return e
}

// Median is that of one or more values, which it sorts.
func Median(values []float64) float64 {
	return benchmath.AssumeNothing.Summary(Estimate{Values: values}.sample(), intervalConfidence).Center
}

// judge fills in Change, P and Outcome.
func (f *Figure) judge() {
	a, b := f.Baseline, f.Other
	// A median of only some runs would hide, say, the one that never recovered.
	if a.Median == nil || b.Median == nil || a.Missing+b.Missing > 0 {
		f.Outcome = Unmeasured
		return
	}
	if *a.Median != 0 {
		f.Change = new((*b.Median - *a.Median) / math.Abs(*a.Median))
	}
	if min(len(a.Values), len(b.Values)) >= RunsForSignificance {
		f.P = new(min(benchmath.AssumeNothing.Compare(a.sample(), b.sample()).P, 1))
	}
	worsening := f.worsening(*b.Median)
	switch {
	case f.mayBeBetter() && f.mayBeWorse(), f.mayBeBetter() && worsening > 0, f.mayBeWorse() && worsening <= 0:
		f.Outcome = OnlyBounded
	case f.P == nil:
		f.Outcome = TooFewRuns
	case f.significant() && worsening > 0:
		f.Outcome = Worse
	case f.significant() && worsening < 0:
		f.Outcome = Better
	case f.runsWorseThanZero() > 0:
		f.Outcome = WorseInSome
	default:
		f.Outcome = NoDifference
	}
}

// MedianIsWorse tells which way the medians point, whether or not noise can explain it.
func (f *Figure) MedianIsWorse() bool {
	return f.Baseline.Median != nil && f.Other.Median != nil && f.worsening(*f.Other.Median) > 0
}

func (f *Figure) significant() bool {
	return f.P != nil && *f.P < benchmath.DefaultThresholds.CompareAlpha
}

// worsening is how far a value lies from the baseline's median in the bad direction.
func (f *Figure) worsening(value float64) float64 {
	if f.LowerIsWorse {
		return *f.Baseline.Median - value
	}
	return value - *f.Baseline.Median
}

// mayBeWorse tells whether a lower bound may hide a change for the worse.
func (f *Figure) mayBeWorse() bool {
	return f.LowerIsWorse && f.Baseline.LowerBound || !f.LowerIsWorse && f.Other.LowerBound
}

func (f *Figure) mayBeBetter() bool {
	return f.LowerIsWorse && f.Other.LowerBound || !f.LowerIsWorse && f.Baseline.LowerBound
}

// runsWorseThanZero counts the worse runs if the baseline was 0 in each of its own:
// one run in five that loses messages moves no median, and is no noise.
func (f *Figure) runsWorseThanZero() int {
	if slices.ContainsFunc(f.Baseline.Values, func(v float64) bool { return v != 0 }) {
		return 0
	}
	count := 0
	for _, v := range f.Other.Values {
		if f.worsening(v) > 0 {
			count++
		}
	}
	return count
}
