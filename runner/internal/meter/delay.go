package meter

import (
	"slices"
	"time"

	"dlxbench/result"
)

// blockedBy is how much later the deadline of a message ahead must be to count as blocking.
const blockedBy = 10 * time.Millisecond

// mostUnexplained bounds the waits that are kept for their cause.
const mostUnexplained = 10_000

// Delay sets actual against nominal delay for one queue.
type Delay struct {
	nominal, actual, Late, backlog result.Recorder
	early, blocked                 int64
	recent                         []time.Duration
	ahead                          Wait   // the one with the latest deadline so far
	unexplained                    []Wait // late ones that came just now, whose cause may yet arrive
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
	// In a priority queue, those that a message held up come out just before it.
	if len(m.unexplained) > 0 && w.Nominal > m.unexplained[0].Nominal {
		before := len(m.unexplained)
		m.unexplained = slices.DeleteFunc(m.unexplained, func(other Wait) bool { return w.holdsUp(other) && w.Start <= other.Start })
		m.blocked += int64(before - len(m.unexplained))
		m.unexplained = m.unexplained[:0]
	}
	switch {
	case m.ahead.holdsUp(w):
		m.blocked++
	case late > blockedBy && len(m.unexplained) < mostUnexplained:
		m.unexplained = append(m.unexplained, w)
	}
	if w.deadline() >= m.ahead.deadline() {
		m.ahead = w
	}
}

func (w Wait) deadline() time.Duration { return w.Start + w.Nominal }

// holdsUp tells whether the other, which asked for less, was late and did not come before this one was due.
func (w Wait) holdsUp(other Wait) bool {
	return w.Nominal > other.Nominal && w.deadline()-other.deadline() > blockedBy && other.Late() > blockedBy && other.Arrival > w.deadline()-blockedBy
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
