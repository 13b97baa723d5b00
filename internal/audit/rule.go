package audit

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

// rule is what the audit has learnt of a service by watching it.
type rule struct {
	rate            float64
	callsDependency bool
	sendsResults    bool // or parks good messages: only a failure can tell

	attempts                    int64 // after which it puts poison aside; 0 if it has not been seen to
	gaps                        []result.RetryGap
	parksPoison, parksMalformed bool
	endless                     bool
	// unfinished is the least that its retries take, if the budget ended before they did.
	unfinished time.Duration
	clause     string // the rule in words
}

func (r *rule) learn(trial string, run *result.Run) {
	s := &run.Services[0]
	switch parks := run.Poison.Messages > 0 && run.Poison.Parked == run.Poison.Messages; trial {
	case healthyTrial:
		r.callsDependency, r.sendsResults = s.Calls > 0, s.Results > 0
		if took := run.Good.Latency; took != nil && took.Max > 0 {
			r.rate = float64(run.Good.Processed) / took.Max
		}
	case malformedTrial, poisonTrial:
		if trial == poisonTrial {
			r.parksPoison = parks
		} else {
			r.parksMalformed = parks
		}
		r.attempts, r.gaps, r.clause, r.unfinished = s.PoisonAtLast, s.RetryGaps, describePoison(run), 0
		if r.endless = s.PoisonOpen > 0 && !run.Has(result.PoisonPending); run.Has(result.PoisonPending) {
			r.unfinished = leastNeeded(run)
		}
	}
}

// leastNeeded is the time that poison has had, and then the longest wait that it may be in.
func leastNeeded(run *result.Run) time.Duration {
	var wait float64
	for _, q := range run.Queues {
		wait = max(wait, q.Chain)
	}
	if gaps := run.Services[0].RetryGaps; len(gaps) > 0 {
		wait = max(wait, gaps[len(gaps)-1].Max)
	}
	return result.Duration(math.Ceil(run.Elapsed + wait))
}

func (r *rule) firstGap() time.Duration {
	if len(r.gaps) == 0 {
		return r.unfinished
	}
	return result.Duration(r.gaps[0].Max)
}

// span is the time from a message's first failure to its last attempt; one round if there is no last.
func (r *rule) span() time.Duration {
	if r.endless {
		return r.firstGap()
	}
	var seconds float64
	for _, gap := range r.gaps {
		seconds += gap.Mean
	}
	return max(result.Duration(seconds), r.unfinished)
}

// rough writes a time with two digits.
func rough(seconds float64) string {
	if seconds < 0.001 {
		return "under 1ms"
	}
	unit := math.Pow(10, math.Floor(math.Log10(seconds))-1)
	return notation.Span(math.Round(seconds/unit) * unit)
}

// describePoison is as in "3 attempts, 700ms apart, then billing.failed".
func describePoison(run *result.Run) string {
	s := &run.Services[0]
	words := notation.Counted(run.Poison.MaxAttempts, "attempt")
	var gaps []string
	for _, gap := range s.RetryGaps[:min(len(s.RetryGaps), 6)] {
		gaps = append(gaps, rough(gap.Mean))
	}
	if len(gaps) > 0 {
		first := s.RetryGaps[0].Mean
		if !slices.ContainsFunc(s.RetryGaps, func(g result.RetryGap) bool { return math.Abs(g.Mean-first) > max(first/5, 0.02) }) {
			gaps = gaps[:1]
		} else if len(gaps) < len(s.RetryGaps) {
			gaps = append(gaps, "and so on")
		}
		words += fmt.Sprintf(", %s apart", strings.Join(gaps, ", "))
	}
	var ends []string
	for name, q := range run.QueuesInOrder() {
		if q.Role == result.RoleDead && len(q.Reasons) > 0 {
			ends = append(ends, name)
		}
	}
	if run.Poison.Dropped > 0 {
		ends = append(ends, "discarded")
	}
	if run.Poison.Lost > 0 {
		ends = append(ends, "lost")
	}
	if s.PoisonOpen > 0 || len(ends) == 0 {
		return words + ", and no end"
	}
	return words + ", then " + strings.Join(ends, " or ")
}
