package result

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestRecorderAgreesWithSortingAfterAMerge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		micros := rapid.SliceOfN(rapid.Int64Range(-5_000, 60_000_000), 1, 300).Draw(t, "micros")
		var halves [2]Recorder
		for i, m := range micros {
			halves[i%2].Record(time.Duration(m) * time.Microsecond)
		}
		var whole Recorder
		for _, half := range halves {
			if err := whole.Merge(half.Dist()); err != nil {
				t.Fatal(err)
			}
		}
		slices.Sort(micros)
		d := whole.Summary()
		for q, got := range map[float64]float64{0: d.Min, 0.5: d.P50, 0.9: d.P90, 0.99: d.P99, 1: d.Max} {
			want := float64(micros[max(int(math.Ceil(q*float64(len(micros))-1e-9))-1, 0)]) / 1e6
			if math.Abs(got-want) > math.Abs(want)*0.001 {
				t.Fatalf("quantile %v is %v, want %v", q, got, want)
			}
		}
	})
}

func TestShiftedKeepsAMillisecondOnThirtySeconds(t *testing.T) {
	var late Recorder
	for _, d := range []time.Duration{-400 * time.Microsecond, time.Millisecond, 9 * time.Millisecond} {
		late.Record(d)
	}
	if d := late.Shifted(30 * time.Second).Dist(); d.Min != 29.9996 || d.P50 != 30.001 || d.Max != 30.009 {
		t.Errorf("got %+v", d)
	}
}

func TestADayOfSamplesStaysBoundedAndKeepsItsPeak(t *testing.T) {
	var series Series
	const day = 24 * 3600 * 4
	for i := range day {
		sample := Sample{T: float64(i+1) / 4, Span: 0.25, Published: 1, Depth: map[string]int64{"q": 1}}
		if i == 100_003 {
			sample.Depth["q"] = 999
		}
		series.Add(sample)
	}
	var published, peak int64
	for _, sample := range series.Samples {
		published, peak = published+sample.Published, max(peak, sample.Depth["q"])
	}
	if len(series.Samples) > MaxSamples || published != day || peak != 999 {
		t.Errorf("%d samples hold %d publishes and a peak of %d", len(series.Samples), published, peak)
	}
}
