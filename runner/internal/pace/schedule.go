// Package pace answers when message n is due.
package pace

import (
	"math"
	"math/rand/v2"
	"sort"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/scenarios"
)

// Schedule answers when message n is due, in closed form, so that no error accumulates.
type Schedule []stretch

type stretch struct {
	Start, Seconds float64
	before         float64 // messages due before it starts
	Rate, slope    float64
}

// NewSchedule is that of a whole publisher group.
func NewSchedule(p *scenarios.Publisher) Schedule {
	if len(p.Stages) == 0 {
		return Schedule{{Seconds: math.Inf(1), Rate: p.Rate}}
	}
	var s Schedule
	var start, before float64
	for _, stage := range p.Stages {
		seconds := stage.For.Seconds()
		s = append(s, stretch{start, seconds, before, stage.From, (stage.To - stage.From) / seconds})
		start, before = start+seconds, before+(stage.From+stage.To)/2*seconds
	}
	return s
}

// CountAt is the number of messages due before t; it need not be whole.
func (s Schedule) CountAt(t time.Duration) (count float64) {
	for _, part := range s {
		if in := min(t.Seconds()-part.Start, part.Seconds); in > 0 {
			count = part.before + part.Rate*in + part.slope*in*in/2
		}
	}
	return count
}

// Due is the time at which the count passes n, or never.
func (s Schedule) Due(n float64) time.Duration {
	// Stretches with no messages share a count with the next, which is the one to take.
	i := sort.Search(len(s), func(i int) bool { return s[i].before > n }) - 1
	part, in := s[i], 0.0
	n -= part.before
	if n > 0 {
		// The root of rate·t + slope·t²/2 = n, in the form that is stable as slope nears 0.
		in = 2 * n / (part.Rate + math.Sqrt(part.Rate*part.Rate+2*part.slope*n))
	}
	if !(in < part.Seconds) || part.Rate == 0 && part.slope == 0 || part.Start+in > await.Never.Seconds() {
		return await.Never
	}
	return time.Duration(math.Round((part.Start + in) * 1e9))
}

// End is when the last stage ends, or never.
func (s Schedule) End() time.Duration {
	last := s[len(s)-1]
	if math.IsInf(last.Seconds, 1) {
		return await.Never
	}
	return time.Duration(math.Round((last.Start + last.Seconds) * 1e9))
}

// Pacer walks one publisher's share of a schedule: every stride-th message.
type Pacer struct {
	schedule Schedule
	Number   int64
	stride   int64
	position float64    // on the schedule's count; for even arrivals, the number
	chance   *rand.Rand // nil for even arrivals
	Due      time.Duration
}

// NewPacer starts at the message first. chance is nil for even arrivals.
func NewPacer(s Schedule, first, stride int64, chance *rand.Rand) *Pacer {
	p := &Pacer{schedule: s, Number: first - stride, stride: stride, chance: chance}
	p.Advance()
	return p
}

// Advance goes on to its next message.
func (p *Pacer) Advance() {
	p.Number += p.stride
	if p.chance == nil {
		p.position = float64(p.Number)
	} else {
		// Independent Poisson streams add up to one of the whole rate.
		p.position += p.chance.ExpFloat64() * float64(p.stride)
	}
	p.Due = p.schedule.Due(p.position)
}

// Skip advances by several messages at their mean spacing.
func (p *Pacer) Skip(count int64) {
	p.Number += count * p.stride
	p.position += float64(count * p.stride)
	p.Due = p.schedule.Due(p.position)
}

// LeftBefore is how many of its messages lie before this count of the whole schedule.
func (p *Pacer) LeftBefore(count float64) int64 {
	return max(int64(math.Ceil((count-p.position)/float64(p.stride)-1e-6)), 0)
}
