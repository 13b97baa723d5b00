package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// besideServices keeps the findings that hold whatever the plan's services declare, and says that the rest is not known yet.
func besideServices(plan *scenarios.Plan, findings []Finding) []Finding {
	if len(plan.Services) == 0 {
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return mayBeMended(plan, f) })
	for i := range findings {
		if findings[i].Code == result.QueueExpired {
			findings[i].Certainty = Possible // a service may consume or declare the queue
		}
	}
	var names []string
	for _, s := range plan.Services {
		names = append(names, s.Name)
	}
	message := fmt.Sprintf("Only what the scenario declares was checked. The queues, exchanges and retries of service %s are learnt in a run.", advice.Quoted(names))
	if plan.DefinitionsFile != "" {
		message += fmt.Sprintf(" For its definitions, run dlxbench check on %q.", plan.DefinitionsFile)
	}
	return append(findings, Finding{Code: UnknownRoute, Certainty: Unknown, Queue: plan.Services[0].Queue, Path: []result.Route{}, Message: message})
}

// mayBeMended tells whether a finding rests on the lack of something that a service or the definitions may supply.
func mayBeMended(plan *scenarios.Plan, f Finding) bool {
	var end result.DeadEnd
	if len(f.Path) > 0 {
		end = f.Path[len(f.Path)-1].DeadEnd
	}
	switch {
	case end == result.MissingExchange, end == result.Unroutable, f.Code == UnusedDLX:
		return true
	case end == result.NoDeadLetter && plan.DefinitionsFile != "":
		return true // a policy may give the queue a dead-letter exchange
	case f.Code == DLQDiscards, f.Code == result.QueueExpired, f.Code == result.HeadOfLine:
		// These are about queues that have no consumer.
		return slices.ContainsFunc(plan.Services, func(s scenarios.Service) bool { return s.Queue == f.Queue })
	}
	return false
}
