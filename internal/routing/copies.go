package routing

import (
	"slices"

	"dlxbench/result"
)

// RetryCopies is the way by which a hop brings a message back to its queue, and the other queues
// in which a copy comes to rest on each such round. Both are nil if it does not come back.
func (t *Topology) RetryCopies(queue string, first Hop) (path []result.Route, others []string) {
	way := t.roundTrip(queue, first)
	if !slices.Contains(way[len(way)-1].To, queue) {
		return nil, nil
	}
	seen := map[string]bool{queue: true}
	for pending := []Hop{first}; len(pending) > 0; pending = pending[1:] {
		hop := pending[0]
		for _, name := range hop.To {
			switch {
			case seen[name]:
			case t.waitsIn(name, hop.Label) && t.queues[name].DeadLetter != nil:
				pending = append(pending, t.DeadLetter(name, result.MoveExpired, hop.Label))
			default:
				others = append(others, name)
			}
			seen[name] = true
		}
	}
	return routesOf(way), others
}
