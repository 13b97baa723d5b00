package service

import (
	"time"

	"dlxbench/internal/rabbit"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/proxy"
	"dlxbench/scenarios"
)

// visit is one delivery of a message to a service, and all that the service then does with it.
// The ack may come first, so a visit lasts until the message is also proved or sent on.
type visit struct {
	observe.Message
	*tracker
	token                   proxy.Token
	to                      *instance // nil for a message that was recalled
	life                    int       // of the process that it went to
	queue                   *observe.Queue
	taker                   int
	persistent, redelivered bool
	twin                    *visit // a further delivery of the same message, which came meanwhile

	tried     bool // an attempt has been counted
	failed    bool // the latest attempt did, and no step has followed
	succeeded bool // the dependency has answered it with 200
	proven    bool
	duplicate bool // it had been processed before
	sentOn    bool
	settled   bool
	over      bool
	ackedAt   time.Duration
	untimed   observe.Success // by an ack alone, which is timed once nothing can disprove it
	// parking is a publish that leads aside, from a message that is not known to have failed. If proof follows, it was an output.
	parking     *republish
	aside       reading // the least certain of its publishes that were not taken for republishes
	resultTo    *outlet
	unconfirmed int
	commit      proxy.Commit // of its latest republish
	story       *story       // only for a message that a crash point may strike
}

var (
	holdStep    = scenarios.Step{Times: 1, Do: scenarios.Hold}
	crashStep   = scenarios.Step{Times: 1, Do: scenarios.Crash}
	rejectStep  = scenarios.Step{Times: 1, Do: scenarios.Reject}
	requeueStep = map[string]*scenarios.Step{"nack": {Times: 1, Do: scenarios.Requeue}, "reject": {Times: 1, Do: scenarios.Requeue, WithReject: true}}
)

// attempt counts a try at the message: a call of the dependency, or else the first sign of what became of it.
func (v *visit) attempt(now time.Duration) {
	if v.failed {
		v.take(&holdStep, now)
	}
	if v.tried = true; v.report.Attempted(&v.Message) == 1 {
		v.lastFirstAttempt = now
	}
	if v.Attempt == 1 || v.loopedAt == 0 {
		v.progress++
	}
	if failedAt, waited := v.failedAt[v.ID]; waited {
		delete(v.failedAt, v.ID)
		v.noteGap(v.Attempt-1, now-failedAt)
		limited := v.queue.Type == scenarios.Quorum && v.Attempt <= rabbit.DefaultDeliveryLimit+1
		if v.Poisoned() && (v.Attempt >= endlessAttempts || v.kills[v.ID] >= endlessKills && !limited) {
			v.loopedAt, v.loopRound = now, now-failedAt
		}
	}
}

func (v *visit) fail(now time.Duration, overCapacity bool) {
	if !v.tried {
		v.attempt(now)
	}
	if !v.failed {
		v.failed, v.failedAt[v.ID] = true, now
		v.report.Failed(&v.Message, overCapacity)
	}
}

// take enters the step with which the service has answered a failure.
func (v *visit) take(step *scenarios.Step, now time.Duration) observe.Move {
	if v.failed {
		v.report.Took(&v.Message, step, now)
	}
	v.failed = false
	return v.report.Settled(&v.Message, v.learner.adopt(v.taker, step))
}

// doomed tells whether the attempt at hand is known not to have worked, whatever the service says.
func (v *visit) doomed() bool { return v.failed || v.Draws().Malformed }

func (v *visit) prove(now time.Duration) {
	if v.proofs++; v.proven || v.sentOn || v.doomed() {
		return
	}
	if !v.tried {
		v.attempt(now)
	}
	if v.proven, v.duplicate = true, v.Processed(); v.parking != nil {
		v.report.SentOutput(v.report.Route(&v.Message, v.parking.step))
		v.parking = nil
	}
	if v.onlyAcked() && !v.over {
		v.untimed = v.report.Succeeded(&v.Message, now)
	} else {
		v.report.Done(&v.Message, now)
	}
	v.endIfWhole()
}

// onlyAcked tells whether nothing but its ack says that it was processed.
func (v *visit) onlyAcked() bool { return v.proven && v.Done.By == scenarios.ByAck && !v.succeeded }

func (v *visit) disprove() {
	v.proven, v.untimed = false, observe.Success{}
	v.report.Undone(&v.Message, v.duplicate)
}

// Settled takes the service's answer to the delivery.
func (v *visit) Settled(s proxy.Settlement) proxy.Verdict {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.deaf(v.to) {
		return proxy.CutBefore
	}
	before, after := scenarios.BeforeReject, scenarios.AfterReject
	if s.Method == "ack" {
		before, after = scenarios.BeforeAck, scenarios.AfterAck
	}
	if v.strikes(before, "basic."+s.Method+", not forwarded") {
		return proxy.CutBefore
	}
	verdict, now := proxy.Pass, v.report.Now()
	if v.tell("basic." + s.Method); v.strikes(after, "") {
		verdict = proxy.CutAfter
	} else if v.points.withholding == v {
		v.endWithholding()
		verdict = proxy.CutAfter
	}
	if s.Commit != 0 && s.Commit == v.commit {
		v.unconfirmed = 0 // the ack takes effect with the republish, or not at all
	}
	// Some clients get rid of the original of a republish by a reject, where that leads nowhere.
	discards := s.Method != "ack" && !s.Requeue && v.queue.DeadLetter == nil
	if discards && v.aside == asResult {
		v.aside = asUnclear
	}
	if v.queue.Held.Add(-1); s.Method == "ack" || discards && (v.sentOn || v.proven || v.parking != nil || v.aside == asUnclear && !v.doomed()) {
		v.ack(now)
		return verdict
	}
	step := &rejectStep
	if s.Requeue {
		step, v.nacks = requeueStep[s.Method], v.nacks || s.Method == "nack"
	}
	// A service that is closing gives back what it has not begun.
	notBegun := s.Requeue && !v.tried && (v.to.stopping || v.totals.Calls > 0 && !v.Draws().Malformed)
	if !v.proven && !v.sentOn && !notBegun {
		v.fail(now, false)
	}
	move := v.take(step, now)
	if v.report.Written(&move, now); discards {
		v.report.Discarded(&v.Message)
	}
	v.settled, v.sentOn = true, true
	v.endIfWhole()
	return verdict
}

func (v *visit) ack(now time.Duration) {
	v.settled, v.ackedAt = true, now
	if v.unconfirmed > 0 {
		v.totals.Republishes.Unconfirmed++
	}
	switch {
	case v.proven || v.sentOn:
	case v.aside == asUnclear && !v.doomed() && !v.succeeded:
		v.report.AckedUnproven(&v.Message)
	case v.Done.By == scenarios.ByAck && !v.doomed() && v.parking == nil:
		v.prove(now)
	default:
		if v.Draws().Malformed {
			v.fail(now, false)
		}
		v.report.AckedUnproven(&v.Message)
		v.unproven[v] = true
	}
	if v.endIfWhole(); !v.over {
		v.justAcked.Push(v)
	}
}

// Abandoned takes the end of the delivery's channel.
func (v *visit) Abandoned() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.tell("the channel ends, and the broker takes the message back")
	now := v.report.Now()
	switch {
	case v.frozen:
		v.report.Found(&v.Message, v.queue, false)
	case !v.sentOn && !v.to.hurt() && (v.Draws().Malformed || v.failed):
		// The message itself has brought the service down.
		v.fail(now, false)
		v.take(&crashStep, now)
		if v.Poisoned() {
			v.kills[v.ID]++
			v.totals.PoisonKills = max(v.totals.PoisonKills, v.kills[v.ID])
		}
	}
	v.report.Abandoned(&v.Message, false)
	v.end()
}

func (v *visit) endIfWhole() {
	if v.proven || v.sentOn {
		delete(v.unproven, v)
	}
	// Under done: ack, a republish or a crash may still follow.
	if v.settled && (v.sentOn || v.proven && v.Done.By != scenarios.ByAck) {
		v.end()
	}
}

// end forgets the visit. Whatever comes later is taken for the message's next.
func (v *visit) end() {
	if v.over {
		return
	}
	if v.over = true; v.parking != nil {
		v.parking.enter(v.report.Now())
	}
	v.concludeAside()
	v.report.Time(&v.Message, v.untimed)
	if first := v.visits[v.token]; first != v {
		for ; first != nil; first = first.twin {
			if first.twin == v {
				first.twin = v.twin
			}
		}
	} else if v.twin != nil {
		v.visits[v.token] = v.twin
	} else {
		delete(v.visits, v.token)
	}
}
