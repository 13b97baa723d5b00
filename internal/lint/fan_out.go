package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// fanOuts reports a scenario's retries that also reach other subscribers. A queue that only
// taps the way to the wait queue is none: it gets neither the original nor the message as it returns.
func (g *graph) fanOuts() (findings []Finding) {
	published := g.reachedBy(func(o origin) bool { return o.node == nil })
	reported := map[string]bool{}
	g.eachStep(func(c *scenarios.Consumer, s *queueNode, step scenarios.Step) {
		if reported[c.Queue] || step.Do != scenarios.Reject && step.Do != scenarios.Republish {
			return
		}
		path, others := g.RetryCopies(c.Queue, g.Take(c.Queue, step, s.label.Label))
		others = slices.DeleteFunc(others, func(name string) bool {
			_, returns := slices.BinarySearch(path[len(path)-1].To, name)
			return !published[g.Queue(name)] && (!returns || len(g.Consumers(name)) == 0)
		})
		if len(others) > 0 {
			reported[c.Queue] = true
			findings = append(findings, fanOut(Certain, c.Queue, others, path))
		}
	})
	return findings
}

func fanOut(certainty Certainty, queue string, others []string, path []result.Route) Finding {
	return Finding{
		Code: result.RetryFansOut, Certainty: certainty, Queue: queue, Path: path,
		Message: fmt.Sprintf("Each retry from %q also puts a copy in %s. %s", queue, advice.Quoted(others), advice.RetryFansOut),
	}
}

// sharedReturns reports the exchanges of an export through which a wait queue returns a queue's dead letters
// to it and to others. It is only possible, since the file does not show whether those want the copies.
func (g *graph) sharedReturns() (findings []Finding) {
	g.steps = g.allowance()
	feeders, reported := map[*targetsNode]map[*scenarios.Queue]*queueNode{}, map[string]bool{}
	for _, back := range g.exchangeNodes {
		if reported[back.exchange] || len(back.targets) == 0 || len(back.targets) == 1 && len(back.targets[0].queues) == 1 {
			continue
		}
		for _, wait := range back.origins {
			for _, to := range back.targets {
				if g.steps--; wait.move != result.MoveExpired || reported[back.exchange] || g.steps <= 0 {
					break
				}
				if feeders[to] == nil {
					feeders[to] = g.deadLetterTargets(to)
				}
				if work := feeders[to][wait.node.queue]; work != nil && work.queue != wait.node.queue {
					if f, fans := g.sharedReturn(work, wait, back); fans {
						reported[back.exchange], findings = true, append(findings, f)
					}
				}
			}
		}
	}
	return findings
}

// deadLetterTargets maps each queue that some of these dead-letter into to the first that does.
func (g *graph) deadLetterTargets(these *targetsNode) map[*scenarios.Queue]*queueNode {
	first, passed := map[*scenarios.Queue]*queueNode{}, map[*targetsNode]bool{}
	for _, s := range these.queues {
		// What expires into the wait queue is a cycle, and no retry.
		if len(s.exits) == 0 || s.exits[0].move == result.MoveExpired {
			continue
		}
		for _, to := range s.exits[0].to.targets {
			if g.steps--; passed[to] || g.steps <= 0 {
				continue
			}
			passed[to], g.steps = true, g.steps-len(to.queues)
			for _, next := range to.queues {
				if first[next.queue] == nil {
					first[next.queue] = s
				}
			}
		}
	}
	return first
}

func (g *graph) sharedReturn(work *queueNode, wait origin, back *exchangeNode) (_ Finding, fans bool) {
	in, out := origin{name: work.queue.Name, move: result.MoveReject}.route(work.exits[0].to), wait.route(back)
	for _, to := range back.targets {
		g.steps -= len(to.queues)
		for _, s := range to.queues {
			out.To = append(out.To, s.queue.Name)
		}
	}
	slices.Sort(out.To)
	in.To, out.To = []string{wait.name}, slices.Compact(out.To)
	others := slices.DeleteFunc(slices.Clone(out.To), func(name string) bool { return name == work.queue.Name || name == wait.name })
	return fanOut(Possible, work.queue.Name, others, []result.Route{in, out}), len(others) > 0
}
