package routing

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// deadEnds reports the sends that reach no queue, or may not: one finding for an exchange that
// fails everyone, and otherwise one for all the keys that a queue has no binding for.
func (tr *trace) deadEnds() []Finding {
	type fault struct {
		exchange, queue string
		end             result.DeadEnd
	}
	var order []fault
	broken := map[fault][]*send{}
	for _, s := range tr.sends {
		if s.end == "" && s.doubt == "" {
			continue
		}
		p := fault{s.exchange, s.origins[0].name, s.end}
		if !tr.live[place{s.exchange, true}] {
			p.queue = ""
		}
		if broken[p] == nil {
			order = append(order, p)
		}
		broken[p] = append(broken[p], s)
	}
	findings := make([]Finding, 0, len(order))
	for _, p := range order {
		findings = append(findings, tr.deadEnd(broken[p]))
	}
	if tr.steps <= 0 {
		findings = append(findings, tooManyRoutes())
	}
	return findings
}

func tooManyRoutes() Finding {
	return Finding{Code: UnknownRoute, Certainty: Unknown, Message: "So many keys pass so many queues that not every route was followed."}
}

func (tr *trace) deadEnd(sends []*send) Finding {
	var queues, keys []string
	for _, s := range sends {
		keys = append(keys, s.mark.Key)
		for _, from := range s.origins {
			if from.stay != nil {
				queues = append(queues, from.name)
			}
		}
	}
	s, from := sends[0], sends[0].origins[0]
	last := from.route(s)
	last.DeadEnd = s.end
	f := Finding{Code: string(s.end), Certainty: Certain, Also: distinct(queues), Path: pathTo(from.stay, last)}
	subject := fmt.Sprintf("Messages of publisher %q", from.name)
	if from.stay != nil {
		f.Queue, f.Also = f.Also[0], f.Also[1:]
		subject = fmt.Sprintf("Dead letters from %q", from.name)
		if from.move == result.MoveRepublish {
			subject = fmt.Sprintf("Messages republished from %q", from.name)
		}
	}
	if s.end == "" {
		f.Code, f.Certainty, f.Message = UnknownRoute, Unknown, fmt.Sprintf("%s may reach no queue: %s.", subject, s.doubt)
		return f
	}
	f.Message = subject + " are lost. " + tr.whyLost(last, distinct(keys)...)
	return f
}

// whyLost gives the cause of a dead end, and the fix.
func (tr *trace) whyLost(last result.Route, keys ...string) string {
	known := advice.Known{Keys: keys, NoQueue: !tr.live[place{last.Exchange, true}]}
	if e := tr.Exchange(last.Exchange); e != nil {
		if known.ByHeaders = e.Type == scenarios.Headers; !tr.HasExchange(e.Alternate) {
			known.MissingAlternate = e.Alternate
		}
	}
	known.KeptKey = last.Move != result.MovePublish && last.Move != result.MoveRepublish && tr.Queue(last.From).DeadLetter.Key == nil
	return known.DeadEnd(last)
}

// idleDeadLetters reports a scenario's broken dead-letter routes that none of its messages take.
func (tr *trace) idleDeadLetters(reported []Finding) (findings []Finding) {
	known, used := map[string]bool{}, map[string]bool{}
	for _, f := range reported {
		if n := len(f.Path); n > 0 && f.Path[n-1].DeadEnd == result.MissingExchange {
			known[f.Path[n-1].Exchange] = true
		}
	}
	labels := map[string]Label{}
	for _, s := range tr.stays {
		labels[s.queue.Name] = s.mark.Label
		used[s.queue.Name] = used[s.queue.Name] || tr.death(s) != ""
	}
	for _, queue := range tr.plan.Queues {
		label, fed := labels[queue.Name]
		deadLetter := queue.DeadLetter
		if deadLetter == nil || used[queue.Name] || known[deadLetter.Exchange] || !fed && deadLetter.Key == nil && tr.HasExchange(deadLetter.Exchange) {
			continue
		}
		if hop := tr.DeadLetter(queue.Name, result.MoveReject, label); hop.DeadEnd != "" {
			known[hop.Exchange] = hop.DeadEnd == result.MissingExchange
			findings = append(findings, Finding{
				Code: string(hop.DeadEnd), Certainty: Possible, Queue: queue.Name, Path: []result.Route{hop.Route},
				Message: fmt.Sprintf("Nothing dies in %q in this scenario, but it would be lost. %s", queue.Name, tr.whyLost(hop.Route)),
			})
		}
	}
	return findings
}

func (tr *trace) doubts() (findings []Finding) {
	for i := range tr.plan.Queues {
		if name := tr.plan.Queues[i].Name; tr.vhost.QueueDoubts[name] != "" {
			findings = append(findings, Finding{
				Code: UnknownRoute, Certainty: Unknown, Queue: name,
				Message: fmt.Sprintf("Dead letters from %q were not followed: %s.", name, tr.vhost.QueueDoubts[name]),
			})
		}
	}
	return findings
}

// distinct keeps the first of each name.
func distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
