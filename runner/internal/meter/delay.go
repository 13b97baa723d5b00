package meter

import (
	"time"

	"dlxbench/result"
)

// blockedBy is how much later the deadline of a message ahead must be to count as blocking.
const blockedBy = 10 * time.Millisecond

// Delay sets actual against nominal delay for one queue.
type Delay struct {
	nominal, actual, Late, backlog result.Recorder
	early, blocked                 int64
	recent                         []time.Duration
	ahead                          Wait // the one with the latest deadline so far
}

func (m *Delay) record(w Wait) {
	late := w.Late()
	m.nominal.Record(w.Nominal)
	m.actual.Record(w.Arrival - w.Start)
	m.Late.Record(late)
	if late < 0 {
		m.early++
	}
	if w.Backlog >= 0 {
		m.backlog.Record(max(min(w.Backlog, late), 0))
	}
	switch overtaken := m.ahead.Start + m.ahead.Nominal - w.Start - w.Nominal; {
	case overtaken <= 0:
		m.ahead = w
	case overtaken > blockedBy && late > blockedBy && m.ahead.Nominal > w.Nominal:
		m.blocked++
	}
}

// Total makes its distributions with dist.
func (m *Delay) Total(dist func(*result.Recorder) *result.Dist) *result.Delay {
	actual := &m.actual
	if nominal, constant := m.nominal.Constant(); constant {
		// Three digits of 30 s would hide a millisecond; three digits of the lateness do not.
		actual = m.Late.Shifted(nominal)
	}
	return &result.Delay{
		Nominal: dist(&m.nominal), Actual: dist(actual), Late: dist(&m.Late), Backlog: dist(&m.backlog),
		Early: m.early, Blocked: m.blocked,
	}
}
