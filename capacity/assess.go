package capacity

import (
	"cmp"
	"slices"

	"dlxbench/result"
)

// Failure is why a rate did not hold.
type Failure struct {
	What  string
	Limit result.Limit
	// AtAnyRate is true for a fault of the topology, which a slow trial might only fail to meet.
	AtAnyRate bool
	// Undecided is true if nothing failed, but a check could not be decided.
	Undecided bool
}

// Poison that is never put aside piles up, and a dead end loses messages, however slowly they come.
var atAnyRate = []string{result.PoisonLoop, result.UnboundedRetry, result.ExchangeMissing, result.ExpiriesCycle, result.KeyUnroutable}

// Assess returns nil if a judged trial held its rate. cores is the harness's machine's.
func Assess(run *result.Run, cores int) *Failure {
	for _, code := range atAnyRate {
		// A dead end is no failure where the checks allow for its losses.
		if run.Has(code) && (code == result.PoisonLoop || code == result.UnboundedRetry || run.Verdict == result.Fail) {
			return &Failure{What: code, Limit: result.ByChecks, AtAnyRate: true}
		}
	}
	failed := slices.IndexFunc(run.Checks, func(c result.Check) bool { return c.Verdict == result.Fail })
	undecided := slices.IndexFunc(run.Checks, func(c result.Check) bool { return c.Verdict == result.Unknown })
	f := &Failure{Limit: bottleneck(run, cores)}
	switch {
	case !run.Complete:
		f.What = run.Stopped
	case run.Has(result.RateNotReached):
		f.What = "the rate was not reached"
	case run.Has(result.BacklogGrowing):
		f.What = "the backlog kept growing"
	case run.Messages.Refused > 0 && run.Has(result.OverflowRefused):
		f.What = "a full queue refused publishes"
	case failed >= 0:
		f.What = run.Checks[failed].Check + " failed"
		if check, err := result.ParseCheck(run.Checks[failed].Check); f.Limit == result.ByBroker && (err != nil || !check.Path.IsTiming()) {
			f.Limit = result.ByChecks
		}
	case undecided >= 0:
		f.What, f.Undecided = run.Checks[undecided].Check+" could not be decided", true
		if !run.Harness.Saturated {
			f.Limit = result.ByChecks
		}
	default:
		return nil
	}
	f.What = cmp.Or(f.What, "the trial stopped early")
	return f
}

// Shares from which a resource counts as used up. Queueing sets in well before a handler is always busy.
const (
	busyHandlers = 0.75
	busyCores    = 0.85
	busySlots    = 0.5
)

// bottleneck names what ran out of room: whatever is neither our consumers nor ourselves is the broker.
func bottleneck(run *result.Run, cores int) result.Limit {
	for _, c := range run.Consumers {
		if c.Busy >= busyHandlers || c.OverCapacity > 0 {
			return result.ByConsumers
		}
	}
	if run.Harness.Saturated || run.Harness.CPU >= busyCores*float64(cores)*run.Elapsed {
		return result.ByHarness
	}
	for _, c := range run.Consumers {
		// A slot is taken for a round trip, and the quickest confirm shows how long that is.
		if confirm := run.Publish.Confirm; confirm != nil && float64(c.Attempts)/run.Elapsed*confirm.Min >= (busySlots-c.Busy)*float64(c.Slots) && c.Attempts > 0 {
			return result.ByConsumers
		}
	}
	return result.ByBroker
}
