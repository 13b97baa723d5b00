package page

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"dlxbench/internal/figure"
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
	// Stops has the text of each x at which some line has a point.
	Stops map[string]string `json:"stops"`
}

// axis says how values are written. Charts whose x axis is the run's time share cursor and zoom.
type axis struct {
	Label string `json:"label"`
	Unit  string `json:"unit"`
	Log   bool   `json:"log,omitempty"`
	Ticks []tick `json:"ticks,omitempty"` // in place of numbers
	// Bin is the width of the interval that each point starts, in a histogram.
	Bin float64 `json:"bin,omitempty"`
	// format is for values that the unit alone does not say how to write.
	format func(float64) string
}

// write gives a value as the tables would.
func (a axis) write(v float64) string {
	switch {
	case a.format != nil:
		return a.format(v)
	case a.Ticks != nil:
		return a.Ticks[int(v)].Label
	case a.Unit == unitClock:
		return decimal(v) + " s"
	}
	return report.InUnit(figure.Unit(a.Unit), v)
}

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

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

type line struct {
	Label  string     `json:"label"`
	Colour int        `json:"colour"` // in the palette; neutral for none
	Dash   int        `json:"dash,omitempty"`
	Style  string     `json:"style,omitempty"`
	X      []float64  `json:"x"`
	Y      []*float64 `json:"y"` // nil is a gap
	// Text is what a reader is told of each point; "" for a gap.
	Text    []string `json:"text"`
	atLeast []int    // the points that are lower bounds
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

// lineOf starts a line in the run's colour. Runs of one colour differ by their dashes.
func (v *view) lineOf(run *result.Run) line {
	l := line{Label: report.Plain(v.labels[run]), Colour: v.colours[run.Candidate()]}
	for _, earlier := range v.charted[:max(slices.Index(v.charted, run), 0)] {
		if v.colours[earlier.Candidate()] == l.Colour {
			l.Dash++
		}
	}
	return l
}

// add leaves out a point that is not finite: JSON cannot hold it, and every chart would be lost.
func (l *line) add(x, y float64) { l.addBound(x, y, false) }

// addBound adds a point whose true value may be higher.
func (l *line) addBound(x, y float64, atLeast bool) {
	if sum := x + y; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return
	}
	if atLeast {
		l.atLeast = append(l.atLeast, len(l.X))
	}
	l.X, l.Y = append(l.X, x), append(l.Y, &y)
}

// hasCourse tells whether a line has more than one point.
func hasCourse(l line) bool {
	return len(slices.DeleteFunc(slices.Clone(l.Y), func(y *float64) bool { return y == nil })) > 1
}

// add keeps a line only if it has a point, so that no chart is left with empty axes. It writes
// each value's text first, and then drops the digits that no chart can draw.
func (c *chart) add(l line) {
	if !slices.ContainsFunc(l.Y, func(y *float64) bool { return y != nil }) {
		return
	}
	if c.Stops == nil {
		c.Stops = map[string]string{}
	}
	l.Text = make([]string, len(l.X))
	for i, y := range l.Y {
		x := l.X[i]
		l.X[i] = notation.Significant(x, 9)
		c.Stops[decimal(l.X[i])] = c.X.write(x)
		if y == nil {
			continue
		}
		l.Text[i], l.Y[i] = c.Y.write(*y), new(notation.Significant(*y, 5))
		if c.Y.Log && *y <= 0 {
			l.Y[i] = nil // it can be read, but not drawn
		}
	}
	for _, i := range l.atLeast {
		l.Text[i] = "≥ " + l.Text[i]
	}
	// There may be more lines than colours.
	for slices.ContainsFunc(c.Lines, func(o line) bool { return o.Colour == l.Colour && o.Dash == l.Dash && o.Style == l.Style }) {
		l.Dash++
	}
	c.Lines = append(c.Lines, l)
}

// chartedNote counts the runs that charts over time leave out.
func (v *view) chartedNote() string {
	if len(v.charted) == len(v.Runs) {
		return ""
	}
	return fmt.Sprintf(" The charts show %d of the %d runs, and leave out %d; the tables have them all.", len(v.charted), len(v.Runs), len(v.Runs)-len(v.charted))
}

// shortestSpan is the least that an interval must last for its rate to mean anything.
const shortestSpan = 0.1

// momentOf rounds to the quarter seconds on which samples are taken, which lines up different runs.
func momentOf(s *result.Sample) float64 { return math.Round(s.T*4) / 4 }

// overTime fills a line from a run's series; value returns false where it has none.
func overTime(l line, run *result.Run, value func(*result.Sample) (float64, bool)) line {
	for i := range run.Series {
		sample := &run.Series[i]
		t := momentOf(sample)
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

// timeChart starts a chart over the time of some runs, marked with their faults and the end of publishing.
func (v *view) timeChart(title string, y axis, runs ...*result.Run) *chart {
	return &chart{Title: title, X: clock, Y: y, Marks: v.runMarks(runs)}
}

// percentiles fills a line with a distribution, from its lowest value out to its highest.
func percentiles(l line, d *result.Dist, floor float64) line {
	buckets, err := d.Buckets()
	if err != nil {
		return l
	}
	// Each share is a round one, so that a point is exactly the percentile that it is called.
	for step := 0.0; ; step++ {
		above := notation.Significant(math.Pow(10, -step/20), 2)
		nines := math.Log10(1 / above)
		if above*float64(d.Count) < 1 {
			l.add(nines, max(d.Max, floor))
			return l
		}
		value := d.Min
		if step > 0 {
			value = d.Quantile(buckets, 1-above)
		}
		l.add(nines, max(value, floor))
	}
}

var percentileAxis = axis{Label: "percentile, to each line's maximum", Unit: unitNines, format: func(nines float64) string {
	if nines == 0 {
		return "min"
	}
	return "p" + decimal(notation.Significant(100-100*math.Pow(10, -nines), 12))
}}

func goodputIn(s *result.Sample) (float64, bool) { return float64(s.Processed) / s.Span, true }
