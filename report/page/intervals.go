package page

import (
	"math"
	"slices"

	"dlxbench/internal/compare"
	"dlxbench/internal/notation"
)

// interval is one side of a figure. Its places are percentages of the drawing's width.
type interval struct {
	Colour, Y         int
	Runs              []float64
	Median, Low, High float64
}

// leastSpread is the share of a figure that its drawing spans at least, so that a trifle is not drawn as a gulf.
const leastSpread = 0.2

// intervalsOf puts both sides of a figure on one scale.
func intervalsOf(f compare.Figure) (drawn []interval) {
	all := slices.Concat(f.Baseline.Values, f.Other.Values)
	if len(all) == 0 {
		return nil
	}
	middle := (slices.Min(all) + slices.Max(all)) / 2
	spread := max(slices.Max(all)-slices.Min(all), leastSpread*math.Abs(middle), 1e-9)
	place := func(v float64) float64 { return notation.Significant(50+92*(v-middle)/spread, 3) }
	for i, e := range []compare.Estimate{f.Baseline, f.Other} {
		if e.Median == nil {
			continue
		}
		median := place(*e.Median)
		side := interval{Colour: i, Y: 6 + 12*i, Median: median, Low: median, High: median}
		if e.Low != nil && e.High != nil {
			side.Low, side.High = place(*e.Low), place(*e.High)
		}
		for _, v := range e.Values {
			side.Runs = append(side.Runs, place(v))
		}
		drawn = append(drawn, side)
	}
	return drawn
}
