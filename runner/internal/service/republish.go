package service

import (
	"slices"
	"time"

	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/proxy"
	"dlxbench/scenarios"
)

// republish is a publish that takes a failed message on.
type republish struct {
	*visit
	step                 *scenarios.Step
	move                 observe.Move
	afterAck, persistent bool
}

// published takes a publish with the message's token. It returns nil for one that is an output.
func (v *visit) published(m *proxy.Message, step *scenarios.Step, returns bool, now time.Duration) *republish {
	isProof := v.Done.By == scenarios.ByPublish && m.Exchange == v.Done.Text && !returns && !v.doomed() && !v.sentOn
	if isProof {
		if v.settled && !v.proven {
			v.totals.AckedUndone++
		}
		v.prove(now)
	}
	if !returns && (isProof || v.sentOn || v.succeeded || v.proven && !v.onlyAcked() || v.Done.By == scenarios.ByAck && v.noteAside(m, step)) {
		v.report.SentOutput(v.report.Route(&v.Message, step))
		return nil
	}
	if v.onlyAcked() {
		v.disprove()
	}
	r := &republish{visit: v, step: step, afterAck: v.settled, persistent: m.Persistent}
	if !v.settled {
		v.unconfirmed, v.commit = v.unconfirmed+1, m.Commit
	}
	if returns || v.doomed() || v.Done.By == scenarios.ByAck {
		r.enter(now)
	} else {
		v.parking = r
	}
	return r
}

func (r *republish) enter(now time.Duration) {
	v, totals := r.visit, &r.totals.Republishes
	if !v.proven {
		v.fail(now, false)
	}
	r.move, v.sentOn, v.parking = v.take(r.step, now), true, nil
	if r.step.Expiration != nil {
		r.move.Expiration = *r.step.Expiration
	}
	v.report.Written(&r.move, now)
	if totals.Count++; r.afterAck {
		totals.AfterAck++
	}
	if v.persistent && !r.persistent {
		totals.Transient++
	}
	v.endIfWhole()
}

// Answered takes the broker's confirm.
func (r *republish) Answered(accepted bool) proxy.Verdict {
	answer := ledger.Nacked
	if accepted {
		answer = ledger.Confirmed
	}
	r.conclude(answer)
	return proxy.Pass
}

// Unanswered takes the end of the channel.
func (r *republish) Unanswered() { r.conclude(ledger.Unanswered) }

func (r *republish) conclude(a ledger.Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.republishing--; a == ledger.Confirmed {
		if r.tell("the broker confirms the publish"); !r.afterAck {
			r.unconfirmed--
		}
	}
	if r.move.ID == r.ID && r.sentOn {
		r.report.Republished(&r.move, a, r.settled)
	}
}

// leadsBack tells whether a step brings the message to this service again.
func (v *visit) leadsBack(step *scenarios.Step) bool {
	hop, routes := v.report.Route(&v.Message, step), v.report.Topology()
	return slices.ContainsFunc(slices.Concat(hop.To, routes.Expiries(hop).Reached), func(queue string) bool { return v.subscribed[queue] })
}

func (t *tracker) published(in *instance, m *proxy.Message, confirmed bool) (proxy.Promise, proxy.Verdict) {
	if len(m.Tokens) == 0 {
		return nil, proxy.Pass
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.deaf(in) {
		return nil, proxy.CutBefore
	}
	var all republishes
	verdict := proxy.Pass
	for _, token := range m.Tokens {
		v := t.visitOf(token)
		if v == nil {
			continue
		}
		step := t.learner.stepOf(m)
		returns := v.leadsBack(step)
		if verdict = max(verdict, v.atPublish(m, returns, confirmed)); verdict == proxy.CutBefore {
			return nil, verdict
		}
		if r := v.published(m, step, returns, t.report.Now()); r != nil && confirmed && verdict != proxy.Withhold {
			all = append(all, r)
			t.republishing++
		}
	}
	if len(all) == 0 {
		return nil, verdict
	}
	return all, verdict
}

// republishes are the messages that one publish takes on.
type republishes []*republish

func (all republishes) Answered(accepted bool) proxy.Verdict {
	for _, r := range all {
		r.Answered(accepted)
	}
	return proxy.Pass
}

func (all republishes) Unanswered() {
	for _, r := range all {
		r.Unanswered()
	}
}

func (t *tracker) returned(m *proxy.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, token := range m.Tokens {
		if v := t.visitOf(token); v != nil && !v.proven && (v.sentOn || v.aside == asRepublish) {
			t.report.RepublishReturned(v.Marker)
		}
	}
}
