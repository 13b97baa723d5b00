package meter

import (
	"math"

	"dlxbench/result"
)

// trend fits the growth of a queue to its depths.
type trend struct {
	// steady has the depths from the end of its retry chain to the end of publishing, until it is full.
	steady line
	// rising has those since just before it first rose, and filling is rising as it was at the last rise.
	rising, filling       line
	before                point
	full                  bool
	gainedAfterPublishing float64
}

type point struct{ t, depth float64 }

func (tr *trend) Add(t, depth float64, inSteadyTime, full bool) {
	// A plateau at the limit says nothing of the inflow.
	if tr.full = tr.full || full; tr.full {
		return
	}
	if inSteadyTime {
		tr.steady.add(t, depth)
	} else if tr.steady.n > 0 {
		tr.gainedAfterPublishing += depth - tr.before.depth
	}
	rose := depth > tr.before.depth
	if rose && tr.rising.n == 0 {
		tr.rising.add(tr.before.t, tr.before.depth)
	}
	if tr.rising.n > 0 {
		tr.rising.add(t, depth)
	}
	if tr.before = (point{t, depth}); rose {
		tr.filling = tr.rising
	}
}

// Fit is the steady line, unless a dead-letter queue filled at another time. lag is its retry chain, in seconds.
func (tr *trend) Fit(dead bool, lag float64) (*float64, *result.Fit) {
	slope, fit := tr.steady.fit()
	if dead && (fit == nil || tr.gainedAfterPublishing >= 2 && tr.gainedAfterPublishing > *slope*(fit.To-fit.From+2*lag)) {
		return tr.filling.fit()
	}
	return slope, fit
}

// line is a least-squares fit, kept as running moments.
type line struct {
	n, first, last, meanT, meanY, spread, spreadY, together float64
}

func (l *line) add(t, y float64) {
	if l.n++; l.n == 1 {
		l.first = t
	}
	dt, dy := t-l.meanT, y-l.meanY
	l.last, l.meanT, l.meanY = t, l.meanT+dt/l.n, l.meanY+dy/l.n
	l.spread += dt * (t - l.meanT)
	l.spreadY += dy * (y - l.meanY)
	l.together += dt * (y - l.meanY)
}

func (l *line) fit() (*float64, *result.Fit) {
	if l.n < 3 {
		return nil, nil
	}
	slope := l.together / l.spread
	return &slope, &result.Fit{From: l.first, To: l.last, Depth: l.meanY - slope*(l.meanT-l.first)}
}

// Regress fits y to x. Both results are NaN if x does not vary.
func Regress(x, y []float64) (slope, correlation float64) {
	var l line
	for i := range x {
		l.add(x[i], y[i])
	}
	return l.together / l.spread, l.together / math.Sqrt(l.spread*l.spreadY)
}
