package runner

import (
	"math"
	"math/rand/v2"
	"sort"
	"time"

	"dlxbench/scenarios"
)

// schedule answers when message n is due, in closed form, so that no error accumulates.
type schedule []stretch

type stretch struct {
	start, seconds float64
	before         float64 // messages due before it starts
	rate, slope    float64
}

func newSchedule(p *scenarios.Publisher) schedule {
	if len(p.Stages) == 0 {
		return schedule{{seconds: math.Inf(1), rate: p.Rate}}
	}
	var s schedule
	var start, before float64
	for _, stage := range p.Stages {
		seconds := stage.For.Seconds()
		s = append(s, stretch{start, seconds, before, stage.From, (stage.To - stage.From) / seconds})
		start, before = start+seconds, before+(stage.From+stage.To)/2*seconds
	}
	return s
}

// countAt is the number of messages due before t; it need not be whole.
func (s schedule) countAt(t time.Duration) (count float64) {
	for _, part := range s {
		if in := min(t.Seconds()-part.start, part.seconds); in > 0 {
			count = part.before + part.rate*in + part.slope*in*in/2
		}
	}
	return count
}

// due is the time at which the count passes n, or never.
func (s schedule) due(n float64) time.Duration {
	// Stretches with no messages share a count with the next, which is the one to take.
	i := sort.Search(len(s), func(i int) bool { return s[i].before > n }) - 1
	part, in := s[i], 0.0
	n -= part.before
	if n > 0 {
		// The root of rate·t + slope·t²/2 = n, in the form that is stable as slope nears 0.
		in = 2 * n / (part.rate + math.Sqrt(part.rate*part.rate+2*part.slope*n))
	}
	if !(in < part.seconds) || part.rate == 0 && part.slope == 0 || part.start+in > never.Seconds() {
		return never
	}
	return time.Duration(math.Round((part.start + in) * 1e9))
}

// end is when the last stage ends, or never.
func (s schedule) end() time.Duration {
	last := s[len(s)-1]
	if math.IsInf(last.seconds, 1) {
		return never
	}
	return time.Duration(math.Round((last.start + last.seconds) * 1e9))
}

// pacer walks one publisher's share of a schedule: every stride-th message.
type pacer struct {
	schedule schedule
	number   int64
	stride   int64
	position float64    // on the schedule's count; for even arrivals, the number
	chance   *rand.Rand // nil for even arrivals
	due      time.Duration
}

func newPacer(s schedule, first, stride int64, chance *rand.Rand) *pacer {
	p := &pacer{schedule: s, number: first - stride, stride: stride, chance: chance}
	p.advance()
	return p
}

func (p *pacer) advance() {
	p.number += p.stride
	if p.chance == nil {
		p.position = float64(p.number)
	} else {
		// Independent Poisson streams add up to one of the whole rate.
		p.position += p.chance.ExpFloat64() * float64(p.stride)
	}
	p.due = p.schedule.due(p.position)
}

// skip advances by several messages at their mean spacing.
func (p *pacer) skip(count int64) {
	p.number += count * p.stride
	p.position += float64(count * p.stride)
	p.due = p.schedule.due(p.position)
}

// leftBefore is how many of its messages lie before this count of the whole schedule.
func (p *pacer) leftBefore(count float64) int64 {
	return max(int64(math.Ceil((count-p.position)/float64(p.stride)-1e-6)), 0)
}
