package page

import (
	"math"
	"slices"

	"dlxbench/internal/notation"
	"dlxbench/report"
	"dlxbench/result"
)

// chart is what page.js draws.
type chart struct {
	Index int    `json:"-"`
	Title string `json:"-"`
	Note  string `json:"-"`
	X     axis   `json:"x"`
	Y     axis   `json:"y"`
	Lines []line `json:"lines"`
	Marks []mark `json:"marks,omitempty"`
}

// axis says how values are written. Charts whose x axis is the run's time share cursor and zoom.
type axis struct {
	Label string `json:"label"`
	Unit  string `json:"unit"`
	Log   bool   `json:"log,omitempty"`
	Ticks []tick `json:"ticks,omitempty"` // in place of numbers
}

// The units that page.js knows.
const (
	unitClock   = "clock"
	unitSeconds = "seconds"
	unitRate    = "rate"
	unitCount   = "count"
	unitShare   = "share"
	unitNines   = "nines" // a percentile, as -log10 of the share above it
)

var clock = axis{Label: "time in the run", Unit: unitClock}

type tick struct {
	At    float64 `json:"at"`
	Label string  `json:"label"`
}

// mark is a vertical line, or with To beyond From a shaded band.
type mark struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Label string  `json:"label"`
}

type line struct {
	Label  string     `json:"label"`
	Colour int        `json:"colour"` // in the palette; neutral for none
	Dash   int        `json:"dash,omitempty"`
	Style  string     `json:"style,omitempty"`
	X      []float64  `json:"x"`
	Y      []*float64 `json:"y"` // nil is a gap
}

const neutral = -1

// The styles of a line, beside the plain one.
const (
	area   = "area"
	steps  = "steps"
	points = "points"
	bars   = "bars"
	fitted = "fitted"
)

// lineOf starts a line in the run's colour. Runs of one variant differ by their dashes.
func (v *view) lineOf(run *result.Run) line {
	l := line{Label: report.Plain(v.labels[run]), Colour: v.colours[run.Candidate()]}
	for _, earlier := range v.charted[:max(slices.Index(v.charted, run), 0)] {
		if earlier.Candidate() == run.Candidate() {
			l.Dash++
		}
	}
	return l
}

// add leaves out a point that is not finite: JSON cannot hold it, and every chart would be lost.
// add drops the digits that no chart can show, which would only make the file larger.
func (l *line) add(x, y float64) {
	if sum := x + y; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return
	}
	l.X, l.Y = append(l.X, notation.Significant(x, 9)), append(l.Y, new(notation.Significant(y, 5)))
}

// add keeps a line only if it has a point, so that no chart is left with empty axes.
func (c *chart) add(l line) {
	if slices.ContainsFunc(l.Y, func(y *float64) bool { return y != nil }) {
		c.Lines = append(c.Lines, l)
	}
}

// shortestSpan is the least that an interval must last for its rate to mean anything.
const shortestSpan = 0.1

// overTime fills a line from a run's series; value returns false where it has none.
func overTime(l line, run *result.Run, value func(*result.Sample) (float64, bool)) line {
	for i := range run.Series {
		sample := &run.Series[i]
		// Samples are taken on quarter seconds; rounding lines up the cursors of different runs.
		t := math.Round(sample.T*4) / 4
		if sample.Span <= 0 || len(l.X) > 0 && (sample.Span < shortestSpan || t <= l.X[len(l.X)-1]) {
			continue
		}
		if y, ok := value(sample); ok {
			l.add(t, y)
		} else {
			l.X, l.Y = append(l.X, t), append(l.Y, nil)
		}
	}
	return l
}

// timeChart starts a chart over the time of some runs, marked with their faults and, if they share it, the end of publishing.
func timeChart(title string, y axis, runs ...*result.Run) *chart {
	c := &chart{Title: title, X: clock, Y: y, Marks: faultMarks(runs)}
	if len(runs) == 0 {
		return c
	}
	if end := runs[0].Window; !slices.ContainsFunc(runs, func(run *result.Run) bool { return math.Abs(run.Window-end) > 0.25 }) {
		c.Marks = append(c.Marks, mark{end, end, "publishing ends"})
	}
	return c
}

// percentiles fills a line with a distribution, from its lowest value out to its highest.
func percentiles(l line, d *result.Dist, floor float64) line {
	buckets, err := d.Buckets()
	if err != nil {
		return l
	}
	last := math.Log10(float64(d.Count))
	for step := 0; float64(step)/20 < last; step++ {
		nines := float64(step) / 20
		l.add(nines, max(d.Quantile(buckets, 1-math.Pow(10, -nines)), floor))
	}
	l.add(math.Ceil(last*20)/20, max(d.Max, floor))
	return l
}

var percentileAxis = axis{Label: "percentile; each line ends at its maximum", Unit: unitNines}

func goodputIn(s *result.Sample) (float64, bool) { return float64(s.Processed) / s.Span, true }
