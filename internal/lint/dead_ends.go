package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// deadEnds reports the exchange nodes that reach no queue, or may not: one finding for an exchange that
// fails everyone, and otherwise one for all the keys that a queue has no binding for.
func (g *graph) deadEnds() (findings []Finding) {
	type fault struct {
		exchange, queue, wildcard string
		end                       result.DeadEnd
		kept                      bool
	}
	var order []fault
	broken := map[fault][]*exchangeNode{}
	for _, s := range g.exchangeNodes {
		if s.end == "" && s.doubt == "" {
			continue
		}
		wildcard, _ := g.LiteralWildcard(s.exchange, s.label.Label)
		for _, kept := range []bool{false, true} {
			part := *s
			if part.origins = slices.DeleteFunc(slices.Clone(s.origins), func(o origin) bool { return o.keeps() != kept }); len(part.origins) == 0 {
				continue
			}
			p := fault{s.exchange, part.origins[0].name, wildcard, s.end, kept}
			if wildcard != "" || !g.live[place{s.exchange, true}] {
				p.queue = ""
			}
			if broken[p] == nil {
				order = append(order, p)
			}
			broken[p] = append(broken[p], &part)
		}
	}
	for _, p := range order {
		findings = append(findings, g.deadEnd(broken[p]))
	}
	if g.steps <= 0 {
		findings = append(findings, tooManyRoutes())
	}
	return findings
}

func tooManyRoutes() Finding {
	return Finding{Code: UnknownRoute, Certainty: Unknown, Path: []result.Route{}, Message: "So many keys pass so many queues that not every route was followed."}
}

func (g *graph) deadEnd(nodes []*exchangeNode) Finding {
	var queues, keys []string
	same := func(name string) string { return name }
	for _, s := range nodes {
		keys = append(keys, s.label.Key)
		for _, from := range s.origins {
			if from.node != nil {
				queues = append(queues, from.name)
			}
		}
	}
	s, from := nodes[0], nodes[0].origins[0]
	last := from.route(s)
	last.DeadEnd, last.Kept = s.end, s.end != "" && from.keeps()
	f := Finding{Code: string(s.end), Certainty: Certain, Also: distinct(queues, same), Path: pathTo(from.node, last)}
	subject := fmt.Sprintf("Messages of publisher %q", from.name)
	if from.node != nil {
		f.Queue, f.Also = f.Also[0], f.Also[1:]
		subject = fmt.Sprintf("Dead letters from %q", from.name)
		if from.move == result.MoveRepublish {
			subject = fmt.Sprintf("Messages republished from %q", from.name)
		}
	}
	if s.end == "" {
		f.Code, f.Certainty, f.Message = UnknownRoute, Unknown, fmt.Sprintf("%s may reach no queue: %s.", subject, s.doubt)
		if wildcard, on := g.LiteralWildcard(s.exchange, s.label.Label); wildcard != "" && s.label.hidden {
			f.Code, f.Certainty = result.KeyUnroutable, Possible
			f.Message += " " + advice.LiteralWildcard(wildcard, on)
		}
		return f
	}
	fate := " are lost. "
	if last.Kept {
		fate = " are not lost but pile up there, since it dead-letters at least once. "
	}
	f.Message = subject + fate + g.whyLost(last, distinct(keys, same)...)
	return f
}

// whyLost gives the cause of a dead end, and the fix.
func (g *graph) whyLost(last result.Route, keys ...string) string {
	known := advice.Known{Keys: keys, NoQueue: !g.live[place{last.Exchange, true}]}
	if e := g.Exchange(last.Exchange); e != nil {
		if known.ByHeaders = e.Type == scenarios.Headers; !g.HasExchange(e.Alternate) {
			known.MissingAlternate = e.Alternate
		}
	}
	known.Wildcard, known.WildcardOn = g.LiteralWildcard(last.Exchange, routing.Label{Key: last.Key})
	known.KeptKey = last.Move != result.MovePublish && last.Move != result.MoveRepublish && g.Queue(last.From).DeadLetter.Key == nil
	return known.DeadEnd(last)
}

// idleDeadLetters reports a scenario's broken dead-letter routes that none of its messages take.
func (g *graph) idleDeadLetters(reported []Finding) (findings []Finding) {
	known, used := map[string]bool{}, map[string]bool{}
	for _, f := range reported {
		if n := len(f.Path); n > 0 && f.Path[n-1].DeadEnd == result.MissingExchange {
			known[f.Path[n-1].Exchange] = true
		}
	}
	labels := map[string]routing.Label{}
	for _, s := range g.queueNodes {
		labels[s.queue.Name] = s.label.Label
		used[s.queue.Name] = used[s.queue.Name] || g.death(s) != ""
	}
	for _, queue := range g.Plan.Queues {
		label, fed := labels[queue.Name]
		deadLetter := queue.DeadLetter
		if deadLetter == nil || used[queue.Name] || known[deadLetter.Exchange] || !fed && deadLetter.Key == nil && g.HasExchange(deadLetter.Exchange) {
			continue
		}
		if hop := g.DeadLetter(queue.Name, result.MoveReject, label); hop.DeadEnd != "" {
			known[hop.Exchange] = hop.DeadEnd == result.MissingExchange
			fate := "be lost"
			if hop.Kept {
				fate = "pile up there"
			}
			findings = append(findings, Finding{
				Code: string(hop.DeadEnd), Certainty: Possible, Queue: queue.Name, Path: []result.Route{hop.Route},
				Message: fmt.Sprintf("Nothing dies in %q in this scenario, but it would %s. %s", queue.Name, fate, g.whyLost(hop.Route)),
			})
		}
	}
	return findings
}

func (g *graph) doubts() (findings []Finding) {
	for _, q := range g.Plan.Queues {
		if doubt := g.QueueDoubts[q.Name]; doubt != "" {
			findings = append(findings, Finding{
				Code: UnknownRoute, Certainty: Unknown, Queue: q.Name, Path: []result.Route{},
				Message: fmt.Sprintf("Dead letters from %q were not followed: %s.", q.Name, doubt),
			})
		}
	}
	return findings
}
