package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

// scaleNote gives the runs' lengths and delays both as written and as played.
func scaleNote(r *result.Result) string {
	if r.TimeScale <= 1 {
		return ""
	}
	var pairs []string
	for _, run := range r.Focus().Runs {
		times := []float64{run.Window}
		for name := range run.QueuesInOrder() {
			if delay := run.Delays[name]; delay != nil && hasSamples(delay.Nominal) {
				times = append(times, delay.Nominal.Max)
			}
		}
		for _, played := range times {
			written := AsWritten(run, played)
			if pair := written + " as " + notation.Span(played); written != NotMeasured && len(pairs) < maxNamed && !slices.Contains(pairs, pair) {
				pairs = append(pairs, pair)
			}
		}
	}
	note := fmt.Sprintf("TIME SCALED: TTLs, delays and the run's length were divided by %s", humanize.Commaf(r.TimeScale))
	if len(pairs) > 0 {
		note += ", which plays " + english.WordSeries(pairs, "and")
	}
	return note + fmt.Sprintf(". Rates and measured times are not scaled; real backlogs are %s times larger.", humanize.Commaf(r.TimeScale))
}

// AsWritten gives the time of the scenario that a scaled run played as these seconds, which may have
// been measured a little late. It is NotMeasured if there is none.
func AsWritten(run *result.Run, played float64) string {
	if len(run.Scaled) == 0 {
		return NotMeasured
	}
	off := func(t result.ScaledTime) float64 { return math.Abs(t.Played - played) }
	nearest := slices.MinFunc(run.Scaled, func(a, b result.ScaledTime) int { return cmp.Compare(off(a), off(b)) })
	if off(nearest) > min(0.02+nearest.Played/100, nearest.Played/5) {
		return NotMeasured
	}
	return notation.DurationText(result.Duration(nearest.Written))
}
