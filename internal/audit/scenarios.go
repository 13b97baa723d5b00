package audit

import (
	"slices"
	"time"

	"dlxbench/internal/judge"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// send has the plan's publisher send so many messages, at a rate or with 0 as fast as it can.
func send(p *scenarios.Plan, messages int64, rate float64) {
	p.Publishers[0].Messages, p.Publishers[0].Rate, p.Publishers[0].Max = messages, rate, rate == 0
}

// alsoMalformed adds a publisher of messages that cannot be parsed.
func (a *Audit) alsoMalformed(p *scenarios.Plan, messages int64) {
	bad := p.Publishers[0]
	bad.Name, bad.Messages, bad.Malformed = bad.Name+"-malformed", messages, scenarios.Malformed{Share: 1, Template: a.malformed}
	p.Publishers = append(p.Publishers, bad)
}

const poisonKept = "poison.dropped == 0"

func (a *Audit) mustKeepPoison(p *scenarios.Plan) {
	if !slices.Contains(p.Allow, result.PoisonDropped) {
		p.Checks = append(p.Checks, poisonKept)
	}
}

// firstAnswer is how long the first trial waits for a service that acks and proves nothing.
const firstAnswer = 30 * time.Second

func writeHealthy(a *Audit, p *scenarios.Plan) time.Duration {
	send(p, 300, 0)
	p.Drain = min(a.Budget, firstAnswer)
	return 0
}

// The trials that learn the retry rule may take the whole budget. They end as soon as the poison is put aside, or is seen to loop.
func writeMalformed(a *Audit, p *scenarios.Plan) time.Duration {
	send(p, 10, 50)
	a.alsoMalformed(p, 2)
	a.mustKeepPoison(p)
	p.Drain = a.Budget
	return 0
}

func writePoison(a *Audit, p *scenarios.Plan) time.Duration {
	send(p, 12, 50)
	a.mustKeepPoison(p)
	p.Services[0].Fail.Poison, p.Drain = 0.25, a.Budget
	return 0
}

func writeTransient(a *Audit, p *scenarios.Plan) time.Duration {
	send(p, 30, 50)
	p.Services[0].Fail.Transient, p.Drain = 0.3, a.drain(a.rule.firstGap(), 60)
	return a.rule.firstGap()
}

// writeOutage lets the dependency fail for longer than the retries last.
func writeOutage(a *Audit, p *scenarios.Plan) time.Duration {
	length := (a.rule.span()*5/4 + time.Second).Round(100 * time.Millisecond)
	p.Duration, p.Drain = length+500*time.Millisecond, a.drain(a.rule.span(), 60*a.rule.attempts)
	send(p, 0, max(min(20, float64(int(60/p.Duration.Seconds()))), 1))
	p.Faults = []scenarios.Fault{{Do: scenarios.DependencyOutage, At: 100 * time.Millisecond, For: length}}
	return length + a.rule.span()
}

// restartTime is what each crash point may cost.
const restartTime = 4 * time.Second

func writeCrashPoints(a *Audit, p *scenarios.Plan) time.Duration {
	arm := func(path scenarios.MessagePath, attempt int64, points ...scenarios.Point) {
		for _, point := range points {
			if point != scenarios.InDependency || a.rule.callsDependency {
				p.Faults = append(p.Faults, scenarios.Fault{Do: scenarios.CrashPoint, Path: path, Point: point, Attempt: int(attempt)})
			}
		}
	}
	settling := []scenarios.Point{scenarios.BeforeAck, scenarios.AfterAck, scenarios.BeforeReject, scenarios.AfterReject}
	publishing := []scenarios.Point{scenarios.BeforePublish, scenarios.AfterPublish, scenarios.WithheldPublish}
	send(p, 75, 50)
	if a.weakProof() {
		p.Publishers[0].Malformed = scenarios.Malformed{Share: 1, Template: a.malformed}
	} else {
		arm(scenarios.SuccessPath, 0, scenarios.AfterDelivery, scenarios.InDependency, scenarios.BeforeAck, scenarios.AfterAck, scenarios.BeforePublish, scenarios.AfterPublish)
	}
	arm(scenarios.RedeliveryPath, 0, scenarios.AfterReject)
	fail := &p.Services[0].Fail
	if a.rule.callsDependency && a.rule.attempts != 1 {
		fail.Transient = 0.35
		arm(scenarios.RetryPath, 0, slices.Concat([]scenarios.Point{scenarios.InDependency}, settling, publishing)...)
	}
	switch {
	case a.rule.parksPoison:
		fail.Poison = 0.3
		arm(scenarios.ParkPath, a.rule.attempts, settling...)
		arm(scenarios.ParkPath, 0, publishing...)
	case a.rule.parksMalformed:
		p.Publishers[0].Malformed = scenarios.Malformed{Share: max(p.Publishers[0].Malformed.Share, 0.3), Template: a.malformed}
		arm(scenarios.ParkPath, 0, slices.Concat(settling, publishing)...)
	}
	if a.rule.parksPoison || a.rule.parksMalformed {
		a.mustKeepPoison(p)
	}
	p.Drain = a.drain(a.rule.span(), 75*a.rule.attempts) + time.Duration(len(p.Faults))*restartTime
	return 2 * a.rule.span()
}

// writeStop sends SIGTERM while the service has a backlog in hand.
func writeStop(a *Audit, p *scenarios.Plan) time.Duration {
	const leastWork = 20 * time.Millisecond
	messages := int64(min(max(a.rule.rate, 20), 3000))
	if a.rule.callsDependency {
		messages = 60
		if s := &p.Services[0]; s.Work < leastWork {
			s.Work, s.Spread = leastWork, scenarios.Spread{}
		}
	}
	send(p, messages, 0)
	p.Faults = []scenarios.Fault{{Do: scenarios.ConsumerStop, At: 150 * time.Millisecond}}
	p.Drain = a.drain(time.Duration(messages)*p.Services[0].Work, messages) + 10*time.Second + restartTime
	return 0
}

// toReturn is the drain that lets a service come back, or shows that it does not.
const toReturn = (judge.ReconnectWithin + 1) * time.Second

func writeCut(do scenarios.FaultKind) func(*Audit, *scenarios.Plan) time.Duration {
	return func(a *Audit, p *scenarios.Plan) time.Duration {
		send(p, 40, 50)
		cut := scenarios.Fault{Do: do, At: 400 * time.Millisecond, Group: a.service.Name}
		if a.weakProof() { // what it had acked would be unknown if it exits
			cut.At = 0
		}
		p.Faults, p.Drain = []scenarios.Fault{cut}, max(a.drain(a.rule.firstGap(), 40), toReturn)
		return 0
	}
}

// writeRestart restarts the broker once there is something in each queue that should keep it.
func writeRestart(a *Audit, p *scenarios.Plan) time.Duration {
	const brokerStart = 30 * time.Second
	send(p, 12, 50)
	at := 1500 * time.Millisecond
	if a.rule.parksMalformed {
		a.alsoMalformed(p, 2)
	}
	if a.rule.parksPoison && (!a.rule.parksMalformed || a.rule.span() < 5*time.Second) {
		p.Services[0].Fail.Poison, at = 0.25, (at + a.rule.span()*5/4).Round(100*time.Millisecond)
	}
	p.Faults, p.Drain = []scenarios.Fault{{Do: scenarios.BrokerRestart, At: at, Node: 1}}, at+brokerStart+toReturn
	return at
}

// drain is enough for a wait and so many attempts, with a margin.
func (a *Audit) drain(wait time.Duration, attempts int64) time.Duration {
	work := result.Duration(float64(attempts) / max(a.rule.rate, 1))
	return (2*(wait+work) + 4*time.Second).Round(time.Second)
}
