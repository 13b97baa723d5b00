package routing

import (
	"fmt"
	"slices"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// unattended is the stay's exit if the broker takes it by itself, which is what a cycle is made of.
func (s *stay) unattended() *send {
	if len(s.exits) > 0 && s.exits[0].move.ByBroker() {
		return s.exits[0].send
	}
	return nil
}

// knots finds the sets of queues, sends and fans that lead to one another with no reject, by Tarjan's
// method. The broker knows a cycle by the queue alone, so all stays in a queue count as one.
type knots struct {
	next  map[*scenarios.Queue][]*send
	of    map[any]int // the same number for all in a knot; 0 while undecided
	index map[any]int
	stack []any
}

func (k *knots) visit(node any) (low int) {
	if index, seen := k.index[node]; seen {
		if k.of[node] != 0 {
			return len(k.index) + 1
		}
		return index
	}
	index, base := len(k.index)+1, len(k.stack)
	k.index[node], k.stack, low = index, append(k.stack, node), index
	switch node := node.(type) {
	case *scenarios.Queue:
		for _, s := range k.next[node] {
			low = min(low, k.visit(s))
		}
	case *send:
		for _, f := range node.fans {
			low = min(low, k.visit(f))
		}
	case *fan:
		for _, s := range node.stays {
			low = min(low, k.visit(s.queue))
		}
	}
	if low == index {
		for _, member := range k.stack[base:] {
			k.of[member] = index
		}
		k.stack = k.stack[:base]
	}
	return low
}

// cycles reports each knot in which a message does come back to a queue that it died in.
func (tr *trace) cycles() (findings []Finding) {
	k := &knots{next: map[*scenarios.Queue][]*send{}, of: map[any]int{}, index: map[any]int{}}
	for _, s := range tr.stays {
		if onward := s.unattended(); onward != nil {
			k.next[s.queue] = append(k.next[s.queue], onward)
		}
	}
	tr.steps = tr.allowance()
	reported, named := map[int]int{}, map[*scenarios.Queue]bool{}
	for _, start := range tr.stays {
		if start.unattended() == nil || named[start.queue] {
			continue
		}
		k.visit(start.queue)
		knot := k.of[start.queue]
		if k.of[start.unattended()] != knot {
			continue
		}
		i, known := reported[knot]
		if tr.steps <= 0 {
			if known {
				continue
			}
			return append(findings, tooManyRoutes())
		}
		round := tr.wayBack(start, k)
		if round == nil {
			continue
		}
		if f := tr.cycle(round, k); !known {
			i, reported[knot], findings = len(findings), len(findings), append(findings, f)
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

// wayBack is the shortest run of stays from start that ends by dead-lettering into start's queue.
func (tr *trace) wayBack(start *stay, k *knots) []*stay {
	before, spread := map[*stay]*stay{}, map[*fan]bool{}
	knot := k.of[start.queue]
	for pending := []*stay{start}; len(pending) > 0; pending = pending[1:] {
		from := pending[0]
		for _, f := range from.unattended().fans {
			if tr.steps--; spread[f] {
				continue
			}
			spread[f] = true
			tr.steps -= len(f.stays)
			for _, s := range f.stays {
				if s.queue == start.queue {
					var round []*stay
					for ; from != nil; from = before[from] {
						round = append(round, from)
					}
					slices.Reverse(round)
					return round
				}
				if before[s] == nil && s.unattended() != nil && k.of[s.queue] == knot {
					before[s], pending = from, append(pending, s)
				}
			}
		}
	}
	return nil
}

func (tr *trace) cycle(round []*stay, k *knots) Finding {
	first := round[0].queue
	f := Finding{Code: string(result.ExpiryCycle), Certainty: Certain, Queue: first.Name}
	var survivor string
	for i, s := range round {
		route := origin{name: s.queue.Name, move: s.exits[0].move}.route(s.unattended())
		route.To = []string{round[(i+1)%len(round)].queue.Name}
		f.Path = append(f.Path, route)
		for _, branch := range s.unattended().fans {
			tr.steps -= len(branch.stays)
			for _, other := range branch.stays {
				if k.of[other.queue] != k.of[first] || other.unattended() == nil && other.queue != first {
					survivor = other.queue.Name
				}
			}
		}
	}
	f.Path[len(round)-1].DeadEnd = result.ExpiryCycle
	f.Path = f.Path[max(0, len(round)-maxPath):]
	death, fix := "expires from", "Remove its TTL, or send what expires to a parking queue."
	switch round[0].exits[0].move { //nolint:exhaustive // the rest are not the broker's own
	case result.MoveMaxLen:
		death, fix = "overflows from", "Use overflow reject-publish, or dead-letter to a parking queue."
	case result.MoveDeliveryLimit:
		death, fix = "passes the delivery limit of", "Reject it instead, or dead-letter to a parking queue."
	}
	f.Message = fmt.Sprintf("A message that %s %q is dead-lettered back to it with no reject on the way, so the broker drops it. %s", death, first.Name, fix)
	switch {
	case survivor != "":
		f.Certainty = Possible
		f.Message += fmt.Sprintf(" A copy does reach %q.", survivor)
	case len(round) == 1 && len(tr.vhost.Policies[first.Name]) > 0 && len(round[0].unattended().origins) > 1:
		f.Certainty = Possible
		f.Message += " If this is a dead-letter queue's retention limit, all is well."
	}
	return f
}
