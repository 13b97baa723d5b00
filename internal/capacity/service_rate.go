package capacity

import (
	"math"
	"slices"

	"dlxbench/internal/judge"
	"dlxbench/internal/rabbit"
	"dlxbench/internal/retry"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Any broker is taken to carry this much, so a search may leap to it.
const (
	safeRate  = 5000
	safeBytes = 10 << 20
)

// Aim is what a trial suggests about the capacity. It only chooses rates to try, and is never part of an answer.
type Aim struct {
	// Rate is the publish rate that would just use up the consumers; 0 if the trial gives no reason to think that they are the limit.
	Rate float64
	// Safe is true if the broker will hardly give out before that.
	Safe bool
}

// AimFrom reads a trial's plan, its judged run, and what Assess made of that.
func AimFrom(trial *scenarios.Plan, run *result.Run, failure *Failure) Aim {
	overloaded := failure != nil
	// What a fault costs depends on more than a rate, and a check may fail long before the consumers are used up.
	if len(trial.Faults) > 0 || overloaded && (failure.Limit != result.ByConsumers || run.Complete && judge.Strain(run) == "") {
		return Aim{}
	}
	routes, rate := routing.New(trial), math.Inf(1)
	for _, q := range trial.Queues {
		if share, label := shareOf(trial, routes, q.Name); share > 0 && len(routes.Consumers(q.Name)) > 0 {
			var served float64
			for _, c := range routes.Consumers(q.Name) {
				served += serviceRate(c, routes.PlayPoison(c, label, rabbit.Current).Failures, run.Consumer(c.Name), overloaded)
			}
			rate = min(rate, served/share)
		}
	}
	if overloaded && len(trial.Services) == 1 && len(trial.Consumers) == 0 {
		rate = watchedRate(run)
	}
	if math.IsInf(rate, 0) || math.IsNaN(rate) {
		return Aim{}
	}
	return Aim{Rate: rate, Safe: rate <= safeRate && rate*run.Publish.MeanSize <= safeBytes}
}

// shareOf is the part of the load that is published to a queue, and a label that it has there.
func shareOf(trial *scenarios.Plan, routes *routing.Topology, queue string) (share float64, label routing.Label) {
	for i := range trial.Publishers {
		if hop := routes.Publish(&trial.Publishers[i]); slices.Contains(hop.To, queue) {
			share, label = share+trial.Publishers[i].Rate/OwnRate(trial), hop.Label
		}
	}
	return share, label
}

// serviceRate is how many messages a second an imitated group can finish; infinite if nothing that it does takes time.
// The cost of a message comes from the plan: a slow trial has too few to average, and an overloaded one never reaches its retries.
func serviceRate(c *scenarios.Consumer, mostAttempts int64, seen *result.Consumer, overloaded bool) float64 {
	attempts, held := costOf(c, mostAttempts)
	rate := float64(c.Count) / (attempts*c.Work.Seconds() + held)
	if overloaded && seen != nil && seen.Busy > 0 {
		rate *= seen.Busy // for the rest of the time it waited for the broker
	}
	if c.Fail.OverCapacity > 0 {
		rate = min(rate, c.Fail.OverCapacity/attempts)
	}
	return rate
}

// endlessAttempts stands in for the limit of a group that has none.
const endlessAttempts = 1000

// costOf is the mean number of attempts on a message, and of seconds for which it is held.
func costOf(c *scenarios.Consumer, mostAttempts int64) (attempts, held float64) {
	if mostAttempts == 0 {
		mostAttempts = endlessAttempts
	}
	f, rule := c.Fail, retry.Rule{OnFailure: scenarios.OnFailure{Steps: c.OnFailure.Steps}}
	// The shares of messages that have failed every attempt so far.
	transient, others := f.Transient, 1-f.Poison-f.Transient
	for earlier := range mostAttempts {
		attempts += f.Poison + transient + others
		if others *= f.Random; earlier >= int64(f.Times) {
			transient *= f.Random
		}
		held += (f.Poison + transient + others) * rule.Choose(0, &retry.Evidence{Header: earlier}).Step.For.Seconds()
	}
	return attempts, held
}

// watchedRate is the messages a second that an overloaded run's one service got through.
// Nothing short of an overload shows that, since it may work on any number at once.
func watchedRate(run *result.Run) float64 {
	var attempts, seconds float64
	for _, s := range run.Series {
		if s.T <= run.Window {
			attempts, seconds = attempts+float64(s.Processed+s.Failed), seconds+s.Span
		}
	}
	c := run.Consumers[0]
	return attempts / seconds * float64(c.Attempts-c.Retries) / float64(c.Attempts)
}
