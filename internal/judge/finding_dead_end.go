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
			end := map[bool]string{false: "loses", true: "strands"}[use.Kept]
			if use.Kept && took > 0 {
				f.Message = fmt.Sprintf("%s dead letters pile up in %q, which keeps them since they reach no queue at %s. ", comma(took), use.From, describeMove(use.Route))
			} else if took > 0 {
				f.Message = fmt.Sprintf("%s messages reached no queue at %s. ", comma(took), describeMove(use.Route))
			}
			switch {
			case use.waiting > 0:
				f.Message += fmt.Sprintf("%s messages wait in %q on a route that %s them at %s. ", comma(use.waiting), use.queue, end, describeMove(use.Route))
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
	for i := range r.Flows {
		if end := r.cycleAhead(&r.Flows[i]); end != nil {
			of(*end).inferred += r.Flows[i].Held + sum(r.Losses, func(loss result.Loss) int64 { return map[bool]int64{true: loss.Count}[loss.Flow == i] })
		}
	}
	for _, d := range r.Doomed {
		use := of(d.End)
		use.waiting, use.inferred, use.queue = use.waiting+d.Count, use.inferred-d.Count, d.Queue
	}
	return uses
}

// cycleAhead is the cycle that a step's messages meet only for what earlier rounds left on them, or nil.
func (r evidence) cycleAhead(flow *result.Flow) *result.Route {
	for _, c := range r.consumersOf(flow.From) {
		if end := c.DeadEnd; end != nil && flow.Move != result.MovePublish && !flow.Doomed && flow.DeadEnd == "" &&
			(end.Through == result.MoveRepublish || end.Through == result.MoveDeliveryLimit) {
			return end
		}
	}
	return nil
}
