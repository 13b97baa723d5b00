package runner

import (
	"time"

	"dlxbench/result"
)

// blockedBy is how much later the deadline of a message ahead must be to count as blocking.
const blockedBy = 10 * time.Millisecond

// delayMeter sets actual against nominal delay for one queue.
type delayMeter struct {
	nominal, actual, late, backlog result.Recorder
	early, blocked                 int64
	recent                         []time.Duration
	ahead                          waitTiming // the one with the latest deadline so far
}

func (m *delayMeter) record(w waitTiming) {
	late := w.late()
	m.nominal.Record(w.nominal)
	m.actual.Record(w.arrival - w.start)
	m.late.Record(late)
	if late < 0 {
		m.early++
	}
	if w.backlog >= 0 {
		m.backlog.Record(max(min(w.backlog, late), 0))
	}
	switch overtaken := m.ahead.start + m.ahead.nominal - w.start - w.nominal; {
	case overtaken <= 0:
		m.ahead = w
	case overtaken > blockedBy && late > blockedBy && m.ahead.nominal > w.nominal:
		m.blocked++
	}
}

func (m *delayMeter) total(dist func(*result.Recorder) *result.Dist) *result.Delay {
	actual := &m.actual
	if nominal, constant := m.nominal.Constant(); constant {
		// Three digits of 30 s would hide a millisecond; three digits of the lateness do not.
		actual = m.late.Shifted(nominal)
	}
	return &result.Delay{
		Nominal: dist(&m.nominal), Actual: dist(actual), Late: dist(&m.late), Backlog: dist(&m.backlog),
		Early: m.early, Blocked: m.blocked,
	}
}
