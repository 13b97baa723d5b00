package audit

import (
	"time"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// trial is one scenario that the audit writes.
type trial struct {
	name string
	// finds are the codes that it is there to prove. Other trials leave them out, unless they decide.
	finds []string
	// lacks says what to add before it can be played; "" for nothing.
	lacks func(*Audit) string
	// write fills in a plan with one publisher and the service, and returns how long its retries can take.
	write func(*Audit, *scenarios.Plan) time.Duration
	// says sums up a run that has passed or failed.
	says func(*Audit, *result.Run) string
	// missed says why a run has not reached what the trial is there to test; "" if it has.
	missed func(*Audit, *result.Run) string
}

const (
	healthyTrial   = "healthy"
	malformedTrial = "malformed"
	poisonTrial    = "poison"
	crashTrial     = "crash-points"
)

var trials = []trial{
	{healthyTrial, []string{result.UnlimitedPrefetch}, nothing, writeHealthy, sayHealthy, missedSuccess},
	{malformedTrial, []string{result.PoisonDropped}, nothing, writeMalformed, sayPoison, missedPoison},
	{poisonTrial, []string{result.PoisonDropped, result.RetryStorm}, needsDependency, writePoison, sayPoison, missedPoison},
	{"transient", nil, needsDependency, writeTransient, sayGood, missedFailure},
	{"outage", []string{result.RetryStorm}, needsDependency, writeOutage, sayOutage, missedFailure},
	{crashTrial, []string{result.AckBeforeDone, result.AckBeforeRepublish, result.UnconfirmedRepublish}, lacksForCrashes, writeCrashPoints, sayStrikes, missedPath},
	{"stop", []string{result.LostAtStop}, lacksForStop, writeStop, sayGood, missedBacklog},
	{"connection-cut", nil, nothing, writeCut(scenarios.ConnectionCut), sayReturn, missedFault},
	{"channel-closed", nil, nothing, writeCut(scenarios.ChannelClose), sayReturn, missedFault},
	{"broker-restart", []string{result.NotPersistent}, needsOwnBroker, writeRestart, sayRestart, missedFault},
}

// Names lists the trials in their order.
func Names() (names []string) {
	for _, t := range trials {
		names = append(names, t.name)
	}
	return names
}

const addProof = "give it a proof of processing: point what it calls at DEPENDENCY_URL, or add --done log:TEXT or --done publish:EXCHANGE"

func nothing(*Audit) string { return "" }

func needsDependency(a *Audit) string {
	if a.rule.callsDependency {
		return ""
	}
	return "it cannot be made to fail: point what it calls at DEPENDENCY_URL, and pass on the part of the message that has ${id}"
}

func needsCommand(a *Audit) string {
	if len(a.service.Command) == 0 {
		return "dlxbench must run the process to end it: give command in place of listen"
	}
	return ""
}

func lacksForCrashes(a *Audit) string {
	if a.weakProof() && !a.rule.parksMalformed {
		return "an ack does not show what a crash loses; " + addProof
	}
	return needsCommand(a)
}

func lacksForStop(a *Audit) string {
	if a.weakProof() {
		return "an ack does not show what SIGTERM loses; " + addProof
	}
	return needsCommand(a)
}

func needsOwnBroker(a *Audit) string {
	if a.OwnBroker {
		return ""
	}
	return "dlxbench restarts only a broker that it has started: leave out --url"
}
