package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// brokerExit is the node's exit if the broker takes it by itself, which is what a cycle is made of.
func (s *queueNode) brokerExit() *exchangeNode {
	if len(s.exits) > 0 && s.exits[0].move.ByBroker() {
		return s.exits[0].to
	}
	return nil
}

// cycleMove is the node's exit as part of a cycle. Only a queue with a distant delivery limit gets there with a reject as its exit.
func (s *queueNode) cycleMove() result.Move {
	if move := s.exits[0].move; move.ByBroker() {
		return move
	}
	return result.MoveDeliveryLimit
}

// cycleEnd says what becomes of a message at the hop that closes its cycle.
func cycleEnd(last result.Route) string {
	if last.Kept {
		return fmt.Sprintf("it stays in %q for good", last.From)
	}
	return "the broker drops it"
}

// namedBy is the queues of the findings with this code.
func namedBy(findings []Finding, code string) map[string]bool {
	named := map[string]bool{}
	for _, f := range findings {
		if f.Code == code {
			named[f.Queue] = true
			for _, name := range f.Also {
				named[name] = true
			}
		}
	}
	return named
}

// components finds the sets of queues, exchanges and targets that lead to one another with no reject, by Tarjan's
// method. The broker knows a cycle by the queue alone, so all nodes of a queue count as one.
type components struct {
	exit  func(*queueNode) *exchangeNode // nil for a node that only a reject leaves
	next  map[*scenarios.Queue][]*exchangeNode
	of    map[any]int // the same number for all in a component; 0 while undecided
	index map[any]int
	stack []any
}

func (c *components) visit(node any) (low int) {
	if index, seen := c.index[node]; seen {
		if c.of[node] != 0 {
			return len(c.index) + 1
		}
		return index
	}
	index, base := len(c.index)+1, len(c.stack)
	c.index[node], c.stack, low = index, append(c.stack, node), index
	switch node := node.(type) {
	case *scenarios.Queue:
		for _, s := range c.next[node] {
			low = min(low, c.visit(s))
		}
	case *exchangeNode:
		for _, to := range node.targets {
			low = min(low, c.visit(to))
		}
	case *targetsNode:
		for _, s := range node.queues {
			low = min(low, c.visit(s.queue))
		}
	}
	if low == index {
		for _, member := range c.stack[base:] {
			c.of[member] = index
		}
		c.stack = c.stack[:base]
	}
	return low
}

// cycles reports each component in which a message does come back to a queue that it died in. It starts
// only from the queues that pass the filter, if there is one.
func (g *graph) cycles(exit func(*queueNode) *exchangeNode, only func(*scenarios.Queue) bool) (findings []Finding) {
	c := &components{exit: exit, next: map[*scenarios.Queue][]*exchangeNode{}, of: map[any]int{}, index: map[any]int{}}
	for _, s := range g.queueNodes {
		if onward := c.exit(s); onward != nil {
			c.next[s.queue] = append(c.next[s.queue], onward)
		}
	}
	g.steps = g.allowance()
	reported, named := map[int]int{}, map[*scenarios.Queue]bool{}
	for _, start := range g.queueNodes {
		if c.exit(start) == nil || named[start.queue] || only != nil && !only(start.queue) {
			continue
		}
		c.visit(start.queue)
		component := c.of[start.queue]
		if c.of[c.exit(start)] != component {
			continue
		}
		i, known := reported[component]
		if g.steps <= 0 {
			if known {
				continue
			}
			return append(findings, tooManyRoutes())
		}
		round := g.wayBack(start, c)
		if round == nil {
			continue
		}
		if f := g.cycle(round, c); !known {
			i, reported[component], findings = len(findings), len(findings), append(findings, f)
		} else if f.Certainty == Certain && findings[i].Certainty != Certain {
			f.Also = append(findings[i].Also, findings[i].Queue)
			findings[i] = f
		}
		for _, s := range round {
			if !named[s.queue] && s.queue.Name != findings[i].Queue {
				findings[i].Also = append(findings[i].Also, s.queue.Name)
			}
			named[s.queue] = true
		}
	}
	return findings
}

// wayBack is the shortest run of nodes from start that ends by dead-lettering into start's queue.
func (g *graph) wayBack(start *queueNode, c *components) []*queueNode {
	before, passed := map[*queueNode]*queueNode{}, map[*targetsNode]bool{}
	component := c.of[start.queue]
	for pending := []*queueNode{start}; len(pending) > 0; pending = pending[1:] {
		from := pending[0]
		for _, to := range c.exit(from).targets {
			if g.steps--; passed[to] {
				continue
			}
			passed[to] = true
			g.steps -= len(to.queues)
			for _, s := range to.queues {
				if s.queue == start.queue {
					var round []*queueNode
					for ; from != nil; from = before[from] {
						round = append(round, from)
					}
					slices.Reverse(round)
					return round
				}
				if before[s] == nil && c.exit(s) != nil && c.of[s.queue] == component {
					before[s], pending = from, append(pending, s)
				}
			}
		}
	}
	return nil
}

func (g *graph) cycle(round []*queueNode, c *components) Finding {
	// A delivery limit is what nobody expects in a cycle, so the account starts there.
	limited := slices.IndexFunc(round, func(s *queueNode) bool { return s.cycleMove() == result.MoveDeliveryLimit })
	round = slices.Concat(round[max(limited, 0):], round[:max(limited, 0)])
	first := round[0].queue
	f := Finding{Code: string(result.ExpiryCycle), Certainty: Certain, Queue: first.Name}
	var survivor string
	for i, s := range round {
		route := origin{name: s.queue.Name, move: s.cycleMove()}.route(c.exit(s))
		route.To = []string{round[(i+1)%len(round)].queue.Name}
		f.Path = append(f.Path, route)
		for _, branch := range c.exit(s).targets {
			g.steps -= len(branch.queues)
			for _, other := range branch.queues {
				if c.of[other.queue] != c.of[first] || c.exit(other) == nil && other.queue != first {
					survivor = other.queue.Name
				}
			}
		}
	}
	last := &f.Path[len(round)-1]
	last.DeadEnd, last.Kept = result.ExpiryCycle, round[len(round)-1].queue.DeadLetter.AtLeastOnce
	f.Path = f.Path[max(0, len(round)-maxPath):]
	death, fix := "expires from", "Remove its TTL, or send what expires to a parking queue."
	switch round[0].cycleMove() { //nolint:exhaustive // the rest are not the broker's own
	case result.MoveMaxLen:
		death, fix = "overflows from", "Use overflow reject-publish, or dead-letter to a parking queue."
	case result.MoveDeliveryLimit:
		last.Through = result.MoveDeliveryLimit
		death, fix = "passes the delivery limit of", advice.DeadEnd(*last)
	}
	f.Message = fmt.Sprintf("A message that %s %q is dead-lettered back to it with no reject on the way, so %s. %s", death, first.Name, cycleEnd(*last), fix)
	switch {
	case survivor != "":
		f.Certainty = Possible
		f.Message += fmt.Sprintf(" A copy does reach %q.", survivor)
	case len(round) == 1 && len(g.Policies[first.Name]) > 0 && len(c.exit(round[0]).origins) > 1:
		f.Certainty = Possible
		f.Message += " If this is a dead-letter queue's retention limit, all is well."
	}
	return f
}
