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
}

const (
	healthyTrial = "healthy"
	poisonTrial  = "poison"
)

var trials = []trial{
	{healthyTrial, []string{result.UnlimitedPrefetch}, nothing, writeHealthy, sayHealthy},
	{"malformed", []string{result.PoisonDropped}, nothing, writeMalformed, sayPoison},
	{poisonTrial, []string{result.PoisonDropped, result.RetryStorm}, needsDependency, writePoison, sayPoison},
	{"transient", nil, needsDependency, writeTransient, sayGood},
	{"outage", []string{result.RetryStorm}, needsDependency, writeOutage, sayOutage},
	{"crash-points", []string{result.AckBeforeDone, result.AckBeforeRepublish, result.UnconfirmedRepublish}, lacksForCrashes, writeCrashPoints, sayStrikes},
	{"stop", []string{result.LostAtStop}, lacksForStop, writeStop, sayGood},
	{"connection-cut", nil, nothing, writeCut(scenarios.ConnectionCut), sayReturn},
	{"channel-closed", nil, nothing, writeCut(scenarios.ChannelClose), sayReturn},
	{"broker-restart", []string{result.NotPersistent}, needsOwnBroker, writeRestart, sayRestart},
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
