package judge

import (
	"fmt"

	"dlxbench/internal/advice"
	"dlxbench/result"
)

// deadEndUse is how many messages took one route to a dead end, and how many wait for it.
type deadEndUse struct {
	result.Route
	seen, inferred, waiting int64
	queue                   string // where they wait
}

// findDeadEnds reports routes of one kind of dead end that messages took, or are waiting to take.
func findDeadEnds(kind result.DeadEnd) func(evidence) []finding {
	return func(run evidence) (findings []finding) {
		for _, use := range run.deadEndUses() {
			took := max(use.seen, use.inferred)
			if use.DeadEnd != kind || took+use.waiting == 0 {
				continue
			}
			f := finding{Queue: use.From, Verdict: result.Fail}
			if took > 0 {
				f.Message = fmt.Sprintf("%s messages reached no queue at %s. ", comma(took), describeMove(use.Route))
			}
			switch {
			case use.waiting > 0:
				f.Message += fmt.Sprintf("%s messages wait in %q on a route that loses them at %s. ", comma(use.waiting), use.queue, describeMove(use.Route))
			case use.Move == result.MovePublish:
				f.Queue, f.paths = "", []string{"publish.returned"}
			case run.Messages.Lost > 0: // a check may allow for the loss
				f.paths = []string{"messages.lost", "good.lost", "poison.lost"}
			}
			f.Message += advice.DeadEnd(use.Route)
			findings = append(findings, f)
		}
		return findings
	}
}

func (r evidence) deadEndUses() (uses []*deadEndUse) {
	type place struct {
		from, exchange, key string
		move                result.Move
	}
	known := map[place]*deadEndUse{}
	of := func(route result.Route) *deadEndUse {
		at := place{route.From, route.Exchange, route.Key, route.Move}
		if known[at] == nil {
			known[at] = &deadEndUse{Route: route}
			uses = append(uses, known[at])
		}
		return known[at]
	}
	for i := range r.Flows {
		flow := &r.Flows[i]
		if flow.DeadEnd != "" {
			of(flow.Route).seen += flow.Count
		}
		// Nobody saw these expire, but nothing could save them; or they were lost, and nothing else explains it.
		if flow.Doomed && flow.Onward != nil && !flow.Move.ByBroker() && r.Census.Finished && r.lostOnward(flow) {
			of(*flow.Onward).inferred += flow.Count - flow.Nacked - flow.Returned
		}
	}
	for _, loss := range r.placedLosses() {
		if !r.Flows[loss.Flow].Doomed && r.lostOnward(&r.Flows[loss.Flow]) {
			of(*r.Flows[loss.Flow].Onward).inferred += loss.Count
		}
	}
	for _, d := range r.Doomed {
		use := of(d.End)
		use.waiting, use.inferred, use.queue = use.waiting+d.Count, use.inferred-d.Count, d.Queue
	}
	return uses
}
