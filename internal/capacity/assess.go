package capacity

import (
	"cmp"
	"slices"

	"dlxbench/internal/figure"
	"dlxbench/internal/judge"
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

// Where the load was not too much, these are met at any rate too; a slow trial could only be lucky.
var unlessStrained = []string{result.MessagesLost, result.GoodDropped, result.PublishReturned}

// Assess returns nil if a judged trial held its rate. cores is the harness's machine's.
func Assess(run *result.Run, cores int) *Failure {
	if judge.Holds(run) {
		return nil
	}
	strain := judge.Strain(run)
	for _, f := range run.Findings {
		calm := strain == "" && run.Complete && !run.Has(result.OverflowRefused)
		if f.Verdict == result.Fail && (slices.Contains(atAnyRate, f.Code) || calm && slices.Contains(unlessStrained, f.Code)) {
			return &Failure{What: f.Code, Limit: result.ByChecks, AtAnyRate: true}
		}
	}
	f := &Failure{What: strain, Limit: bottleneck(run, cores)}
	if !run.Complete {
		f.What = cmp.Or(run.Stopped, "the trial stopped early")
	}
	if f.What != "" {
		return f
	}
	f.What, f.Undecided = "the census did not finish", run.Verdict == result.Unknown
	timing := false
	if i := slices.IndexFunc(run.Checks, func(c result.Check) bool { return c.Verdict == run.Verdict }); i >= 0 {
		f.What = run.Checks[i].Check + map[bool]string{false: " failed", true: " could not be decided"}[f.Undecided]
		check, err := figure.ParseCondition(run.Checks[i].Check)
		timing = err == nil && check.Path.IsTiming()
	} else if i := slices.IndexFunc(run.Findings, func(f result.Finding) bool { return f.Verdict == run.Verdict }); i >= 0 {
		f.What = run.Findings[i].Code
	}
	if f.Undecided && !run.Harness.Saturated || (f.Limit == result.ByBroker || f.Limit == result.ByUnknown) && !timing {
		f.Limit = result.ByChecks
	}
	return f
}

// Shares from which a resource counts as used up. Queueing sets in well before a handler is always busy.
const (
	busyHandlers = 0.75
	busyCores    = 0.85
	busySlots    = 0.5
	// A queue is one Erlang process, so a broker can be at its limit on one core, however many it has.
	busyBroker = 0.75
)

// bottleneck names what ran out of room, as far as the run shows it.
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
	if brokerStrained(run, cores) {
		return result.ByBroker
	}
	return result.ByUnknown
}

// brokerStrained is true if the broker blocked publishers, kept a core busy, or had the most of a machine that was full.
func brokerStrained(run *result.Run, cores int) bool {
	var cpu, watched float64
	for _, s := range run.Series {
		if s.Broker != nil && s.T-s.Span < run.Window { // the drain would thin it out
			cpu, watched = cpu+s.Broker.Cores*s.Span, watched+s.Span
		}
	}
	if run.Publish.Blocked > 0 || watched == 0 {
		return run.Publish.Blocked > 0
	}
	broker, harness := cpu/watched, run.Harness.CPU/run.Elapsed
	return broker >= busyBroker || run.Broker.Source == result.FromProcesses && broker > harness && broker+harness >= busyCores*float64(cores)
}
