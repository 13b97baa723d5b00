package capacity

import (
	"math"
	"slices"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

const (
	// startAtMax is the first rate tried for a publisher that has none of its own.
	startAtMax = 1000
	// settled is how long a trial lasts beyond twice its retry chain.
	settled = 4 * time.Second
	// An overload shows once tellingPile messages, and tellingTime of the load, have piled up.
	tellingPile    = 9
	tellingTime    = 150 * time.Millisecond
	longestTelling = 30 * time.Second
)

// ownRate is a publisher's rate, or the highest of its stages.
func ownRate(p *scenarios.Publisher) float64 {
	if p.Max {
		return startAtMax
	}
	rate := p.Rate
	for _, stage := range p.Stages {
		rate = max(rate, stage.From, stage.To)
	}
	return rate
}

// OwnRate is the total rate that a plan asks for.
func OwnRate(plan *scenarios.Plan) (total float64) {
	for i := range plan.Publishers {
		total += ownRate(&plan.Publishers[i])
	}
	return total
}

// Trial is the plan at a steady total rate, shared among its publishers as their own rates are.
// It lasts long enough for the last retries to arrive, and for a rate that is too high by the share precision to show.
// At a very low rate only the trial that confirms it is given all the time that this takes.
func Trial(plan *scenarios.Plan, rate, precision float64, confirming bool) *scenarios.Plan {
	trial := *plan
	trial.Publishers = slices.Clone(plan.Publishers)
	total := OwnRate(plan)
	for i := range trial.Publishers {
		p := &trial.Publishers[i]
		p.Rate = rate * ownRate(p) / total
		p.Max, p.Stages, p.Messages = false, nil, 0
	}
	chain := routing.New(&trial).Survey().LongestChain()
	messages := tellingPile / precision
	for _, c := range plan.Consumers {
		messages = max(messages, math.Pow(2*c.Spread.Variation()/precision, 2)) // for the drawn work to come near its mean
	}
	seconds := min(max(messages/rate, tellingTime.Seconds()/precision), longestTelling.Seconds())
	if confirming {
		seconds = max(seconds, tellingPile/precision/rate)
	}
	telling := result.Duration(seconds).Round(time.Second)
	trial.Duration = max(plan.Duration, plan.Warmup+2*chain+settled, telling)
	trial.Drain = max(plan.Drain, chain+settled)
	return &trial
}

// Watch follows a trial's samples, to stop one that has plainly failed.
type Watch struct {
	Plan *scenarios.Plan
	Rate float64

	backlog, overdue trend
}

// A trial has plainly failed when a second of its load has piled up, rising all the while for risingSamples.
const (
	risingSamples = 8
	leastPile     = 50
)

type trend struct {
	value  float64
	rising int
}

func (t *trend) pilesUp(value, rate float64) bool {
	if value > t.value {
		t.rising++
	} else {
		t.rising = 0
	}
	t.value = value
	return t.rising >= risingSamples && value > max(rate, leastPile)
}

// Hopeless returns why the trial can be stopped, or "".
func (w *Watch) Hopeless(p result.Progress) string {
	// A backlog that a fault causes may well be worked off.
	if p.Phase != result.Publishing || p.Sample == nil || p.Sample.Offered == nil || len(w.Plan.Faults) > 0 {
		return ""
	}
	var depth int64
	for _, consumer := range w.Plan.Consumers {
		depth = max(depth, p.Sample.Depth[consumer.Queue])
	}
	switch {
	case w.overdue.pilesUp(w.overdue.value+*p.Sample.Offered-float64(p.Sample.Published), w.Rate):
		return "the publishers fell further and further behind"
	case w.backlog.pilesUp(float64(depth), w.Rate):
		return "the backlog kept growing"
	default:
		return ""
	}
}
