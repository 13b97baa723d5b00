// Package audit puts one service through a fixed set of trials. It writes each as an ordinary scenario, fitted to
// what the earlier ones have shown, and reads the judged run. Playing them is left to its caller.
package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"dlxbench/internal/notation"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Options are the user's choices.
type Options struct {
	Trials    []string      // empty for all
	Budget    time.Duration // the longest that one trial may wait for retries
	OwnBroker bool
}

// Audit is one service's trials, under way.
type Audit struct {
	Options
	base      *scenarios.Plan
	service   scenarios.Service
	malformed *scenarios.Template

	rule    rule
	next    int
	playing *scenarios.Plan
	lines   []result.Trial
	stopped string // why no further trial can tell anything
	twice   bool   // a crash has made it process a message twice
}

// New takes a scenario's service, topology and first publisher. Its load, faults and checks are left out.
func New(plan *scenarios.Plan, options Options) (*Audit, error) {
	if len(plan.Services) != 1 {
		return nil, fmt.Errorf("an audit is of one service, and the scenario has %d; see dlxbench init service", len(plan.Services))
	}
	if len(plan.Publishers) == 0 {
		return nil, errors.New("an audit needs a publisher, to know what a message looks like")
	}
	for _, name := range options.Trials {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("--trial: there is no trial %q; the trials are %s", name, strings.Join(Names(), ", "))
		}
	}
	a := &Audit{Options: options, base: plan, service: plan.Services[0], malformed: plan.Publishers[0].Malformed.Template}
	if a.malformed == nil {
		var err error
		if a.malformed, err = scenarios.ParseTemplate("not json ${id}"); err != nil {
			return nil, err
		}
	}
	// Until it has been watched.
	a.rule = rule{rate: 100, callsDependency: a.service.Done.By == scenarios.ByDependency || a.service.CanFail(), parksMalformed: true}
	if a.rule.callsDependency {
		a.rule.parksPoison, a.rule.attempts, a.rule.gaps = true, 3, slices.Repeat([]result.RetryGap{{Mean: 1, Max: 1}}, 2)
	}
	return a, nil
}

func (a *Audit) weakProof() bool {
	return a.service.Done.By == scenarios.ByAck && !a.rule.callsDependency
}

// askedFor tells whether the user has named a trial, which then cannot be left untested.
func (a *Audit) askedFor(t *trial) bool { return slices.Contains(a.Trials, t.name) }

// wants also picks the trials that teach the rule, where a chosen one is fitted to it.
func (a *Audit) wants(name string) bool {
	fitted := func(chosen string) bool {
		return slices.Contains([]string{"transient", "outage", crashTrial, "broker-restart"}, chosen)
	}
	if name == malformedTrial && a.rule.sendsResults {
		return true
	}
	teaches := name == malformedTrial || name == poisonTrial
	return len(a.Trials) == 0 || name == healthyTrial || slices.Contains(a.Trials, name) || teaches && slices.ContainsFunc(a.Trials, fitted)
}

// write gives a trial's scenario, and how long it has to wait for retries.
func (a *Audit) write(t *trial) (*scenarios.Plan, time.Duration) {
	service, from := a.service, a.base.Publishers[0]
	service.Count, service.Fail = 1, scenarios.Fail{Times: 1}
	if service.Done.By == scenarios.ByAck && a.rule.callsDependency {
		service.Done.By = scenarios.ByDependency
	}
	publisher := from
	// The name and the seed decide which messages fail, so they are the same in every audit.
	publisher.Name, publisher.Count, publisher.Persistent, publisher.Stages, publisher.Poisson, publisher.Malformed = "trial", 1, true, nil, false, scenarios.Malformed{}
	p := &scenarios.Plan{
		Name: a.base.Name, Variant: t.name, Seed: 1, MaxBacklog: a.base.MaxBacklog, Allow: a.base.Allow,
		Exchanges: a.base.Exchanges, Queues: a.base.Queues, DefinitionsFile: a.base.DefinitionsFile, Definitions: a.base.Definitions,
		Services: []scenarios.Service{service}, Publishers: []scenarios.Publisher{publisher},
	}
	if a.weakProof() && t.name != malformedTrial { // which shows where it parks
		p.Allow = append(slices.Clone(p.Allow), result.ResultsAssumed)
	}
	return p, t.write(a, p)
}

// Next is the scenario of the next trial that can be played; nil at the end. Record must follow.
func (a *Audit) Next() *scenarios.Plan {
	for ; a.next < len(trials); a.next++ {
		t := &trials[a.next]
		if !a.wants(t.name) {
			continue
		}
		plan, needs := a.write(t)
		line := result.Trial{Name: t.name, Verdict: result.Unknown, Says: a.stopped}
		switch lacks := t.lacks(a); {
		case a.stopped != "":
		case lacks != "" && a.askedFor(t):
			line.Says = "it was asked for, but " + lacks
		case lacks != "":
			line.Verdict, line.Says = "", lacks
		case needs > a.Budget:
			line.Says = overBudget(needs)
		default:
			a.playing = plan
			return plan
		}
		a.lines = append(a.lines, line)
	}
	return nil
}

func overBudget(needs time.Duration) string {
	return fmt.Sprintf("its retries take longer than the budget: this trial needs at least --budget %s", notation.Span(needs.Round(time.Second).Seconds()+1))
}

// Record takes the judged run of the trial that Next gave.
func (a *Audit) Record(run *result.Run) result.Trial {
	t := &trials[a.next]
	if run.Complete {
		a.rule.learn(t.name, run)
	}
	a.twice = a.twice || run.Messages.Duplicates > 0 && len(run.Services[0].Strikes) > 0
	line := a.assess(t, run)
	a.lines, a.next = append(a.lines, line), a.next+1
	return line
}

// Outcome is the card so far. A trial that has not been reached is unknown.
func (a *Audit) Outcome() *result.Audit {
	out := &result.Audit{Service: a.service.Name, Queue: a.service.Queue, Behaviour: []string{}, Trials: slices.Clone(a.lines)}
	for _, t := range trials[a.next:] {
		if a.wants(t.name) {
			out.Trials = append(out.Trials, result.Trial{Name: t.name, Verdict: result.Unknown, Says: "it was not played"})
		}
	}
	if a.rule.clause != "" {
		out.Behaviour = append(out.Behaviour, a.rule.clause)
	}
	if span := a.rule.span(); a.rule.callsDependency && a.rule.clause != "" && !a.rule.endless && a.rule.unfinished == 0 {
		if span < 50*time.Millisecond {
			out.Behaviour = append(out.Behaviour, "outlasts no outage")
		} else {
			out.Behaviour = append(out.Behaviour, "outlasts an outage of "+rough(span.Seconds()))
		}
	}
	if a.twice {
		out.Behaviour = append(out.Behaviour, "may process twice at a crash")
	}
	return out
}

// Expand writes the chosen trials as scenarios, with the waits of a service that has not been watched.
func (a *Audit) Expand() string {
	var documents []string
	for i := range trials {
		if t := &trials[i]; len(a.Trials) == 0 || a.askedFor(t) {
			plan, _ := a.write(t)
			document := "# Trial " + t.name + "\n" + plan.YAML()
			if lacks := t.lacks(a); lacks != "" {
				document = fmt.Sprintf("# Trial %s is not tested: %s\n", t.name, lacks)
			}
			documents = append(documents, document)
		}
	}
	return strings.Join(documents, "---\n")
}
