package result

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// longest is the top of a histogram in microseconds: over a year. Min and max are exact beyond it.
const longest = 1 << 45

// Recorder builds a Dist. It takes negative times, so that an early arrival is never clamped.
// The zero value is ready to use.
type Recorder struct {
	above, below *hdr.PackedHistogram
	count        int64
	sum          float64
	min, max     time.Duration
	origin       time.Duration
}

// Record adds one time.
func (r *Recorder) Record(d time.Duration) { r.RecordMany(d, 1) }

// RecordMany adds one time count times.
func (r *Recorder) RecordMany(d time.Duration, count int64) {
	r.extend(count, float64(d)*float64(count), d, d)
	r.add(d-r.origin, count)
}

// Union has the times of all the recorders, which must not be shifted. It may be one of them.
func Union(recorders ...*Recorder) *Recorder {
	recorders = slices.DeleteFunc(slices.Clone(recorders), func(r *Recorder) bool { return r.count == 0 })
	if len(recorders) == 1 {
		return recorders[0]
	}
	all := new(Recorder)
	for _, r := range recorders {
		all.extend(r.count, r.sum, r.min, r.max)
		for sign, side := range map[time.Duration]*hdr.PackedHistogram{1: r.above, -1: r.below} {
			if side == nil {
				continue
			}
			for micros, count := range side.ForEachBucket {
				all.add(sign*time.Duration(micros)*time.Microsecond, count)
			}
		}
	}
	return all
}

func (r *Recorder) extend(count int64, sum float64, lowest, highest time.Duration) {
	if r.count == 0 {
		r.min, r.max = lowest, highest
	}
	r.count += count
	r.sum += sum
	r.min, r.max = min(r.min, lowest), max(r.max, highest)
}

func (r *Recorder) add(offset time.Duration, count int64) {
	side := &r.above
	if offset < 0 {
		side, offset = &r.below, -offset
	}
	if *side == nil {
		*side = hdr.NewPacked(1, longest, 3)
	}
	// Only a value out of range is refused, and this one is held within it.
	_ = (*side).RecordValues(min(int64((offset+time.Microsecond/2)/time.Microsecond), longest), count)
}

// Count is the number of times recorded.
func (r *Recorder) Count() int64 { return r.count }

// Constant returns the one value recorded, if all were the same.
func (r *Recorder) Constant() (time.Duration, bool) { return r.min, r.count > 0 && r.min == r.max }

// Shifted is a view of r with by added to every time, at no loss of precision.
func (r *Recorder) Shifted(by time.Duration) *Recorder {
	return &Recorder{r.above, r.below, r.count, r.sum + float64(by)*float64(r.count), r.min + by, r.max + by, r.origin + by}
}

// Bucket is a number of times that a histogram cannot tell apart.
type Bucket struct {
	Value float64
	Count int64
}

// Buckets lists the recorded times in rising order.
func (r *Recorder) Buckets() []Bucket { return slices.Collect(r.rising) }

func (r *Recorder) rising(yield func(Bucket) bool) {
	bucket := func(sign time.Duration, micros, count int64) Bucket {
		return Bucket{min(max(r.origin+sign*time.Duration(middleOfBucket(micros))*time.Microsecond, r.min), r.max).Seconds(), count}
	}
	var early []Bucket
	if r.below != nil {
		for micros, count := range r.below.ForEachBucket {
			early = append(early, bucket(-1, micros, count))
		}
	}
	for _, b := range slices.Backward(early) {
		if !yield(b) {
			return
		}
	}
	if r.above != nil {
		for micros, count := range r.above.ForEachBucket {
			if !yield(bucket(1, micros, count)) {
				return
			}
		}
	}
}

// At three digits a bucket is one unit wide up to 2048, and doubles with each further bit.
func middleOfBucket(lowest int64) int64 {
	return lowest + int64(1)<<max(bits.Len64(uint64(lowest))-11, 0)/2
}

// Summary returns the Dist without its histogram, or nil if nothing was recorded.
func (r *Recorder) Summary() *Dist {
	if r.count == 0 {
		return nil
	}
	d := &Dist{Count: r.count, Min: r.min.Seconds(), Max: r.max.Seconds(), Mean: math.Round(r.sum/float64(r.count)) / 1e9}
	quantiles := d.quantiles(r.rising, 0.5, 0.9, 0.99, 0.999)
	d.P50, d.P90, d.P99, d.P999 = quantiles[0], quantiles[1], quantiles[2], quantiles[3]
	return d
}

// Quantile is the lowest time that the share q of d's buckets does not exceed.
func (d *Dist) Quantile(buckets []Bucket, q float64) float64 {
	return d.quantiles(slices.Values(buckets), q)[0]
}

// quantiles takes rising shares, and passes over the buckets once: a run under way asks four times a second.
func (d *Dist) quantiles(buckets iter.Seq[Bucket], shares ...float64) []float64 {
	ranks, values := make([]int64, len(shares)), slices.Repeat([]float64{d.Max}, len(shares))
	next := 0
	for i, q := range shares {
		if ranks[i] = int64(math.Ceil(q*float64(d.Count) - 1e-9)); ranks[i] <= 1 {
			values[i], next = d.Min, i+1
		}
	}
	var seen int64
	for bucket := range buckets {
		for seen += bucket.Count; next < len(ranks) && ranks[next] <= seen && ranks[next] < d.Count; next++ {
			values[next] = bucket.Value
		}
	}
	return values
}

// Dist returns the Dist with its encoded histogram, or nil if nothing was recorded.
func (r *Recorder) Dist() *Dist {
	d := r.Summary()
	if d != nil {
		d.Histogram = &Histogram{Origin: r.origin.Seconds(), Above: encode(r.above), Below: encode(r.below)}
	}
	return d
}

func encode(h *hdr.PackedHistogram) string {
	if h == nil {
		return ""
	}
	encoded, _ := h.Encode() // it writes to memory, which cannot fail
	return string(encoded)
}

// Merge adds all the times of a stored Dist. A nil Dist adds none.
func (r *Recorder) Merge(d *Dist) error {
	if d == nil {
		return nil
	}
	if d.Histogram == nil {
		return errors.New("a distribution has no histogram")
	}
	origin := Duration(d.Histogram.Origin)
	if r.count == 0 {
		r.origin = origin
	}
	r.extend(d.Count, d.Mean*1e9*float64(d.Count), Duration(d.Min), Duration(d.Max))
	for sign, encoded := range map[time.Duration]string{1: d.Histogram.Above, -1: d.Histogram.Below} {
		if encoded == "" {
			continue
		}
		side, err := hdr.DecodePacked([]byte(encoded))
		if err != nil {
			return fmt.Errorf("a histogram is damaged: %w", err)
		}
		for micros, count := range side.ForEachBucket {
			r.add(origin-r.origin+sign*time.Duration(middleOfBucket(micros))*time.Microsecond, count)
		}
	}
	return nil
}

// Buckets decodes the stored histogram, in rising order.
func (d *Dist) Buckets() ([]Bucket, error) {
	var r Recorder
	if err := r.Merge(d); err != nil {
		return nil, err
	}
	return r.Buckets(), nil
}
