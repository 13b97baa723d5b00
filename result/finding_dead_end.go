package result

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// deadEndUse is how many messages took one route to a dead end, and how many wait for it.
type deadEndUse struct {
	Route
	seen, inferred, waiting int64
	queue                   string // where they wait
}

// findDeadEnds reports routes of one kind of dead end that messages took, or are waiting to take.
func findDeadEnds(kind DeadEnd) func(*Run) []Finding {
	return func(run *Run) (findings []Finding) {
		for _, use := range run.deadEndUses() {
			took := max(use.seen, use.inferred)
			if use.DeadEnd != kind || took+use.waiting == 0 {
				continue
			}
			finding := Finding{Queue: use.From, Verdict: Fail}
			if took > 0 {
				finding.Message = fmt.Sprintf("%s messages reached no queue at %s. ", humanize.Comma(took), describeMove(use.Route))
			}
			switch {
			case use.waiting > 0:
				finding.Message += fmt.Sprintf("%s messages wait in %q on a route that loses them at %s. ", humanize.Comma(use.waiting), use.queue, describeMove(use.Route))
			case use.Move == MovePublish:
				finding.Queue, finding.paths = "", []string{"publish.returned"}
			case run.Messages.Lost > 0: // a check may allow for the loss
				finding.paths = []string{"messages.lost", "good.lost", "poison.lost"}
			}
			finding.Message += explainDeadEnd(use.Route)
			findings = append(findings, finding)
		}
		return findings
	}
}

func (r *Run) deadEndUses() (uses []*deadEndUse) {
	type place struct {
		from, exchange, key string
		move                Move
	}
	known := map[place]*deadEndUse{}
	of := func(route Route) *deadEndUse {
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
	for _, loss := range r.Losses {
		if loss.Flow >= 0 && loss.Flow < len(r.Flows) && !r.Flows[loss.Flow].Doomed && r.lostOnward(&r.Flows[loss.Flow]) {
			of(*r.Flows[loss.Flow].Onward).inferred += loss.Count
		}
	}
	for _, d := range r.Doomed {
		use := of(d.End)
		use.waiting, use.inferred, use.queue = use.waiting+d.Count, use.inferred-d.Count, d.Queue
	}
	return uses
}

func explainDeadEnd(route Route) string {
	switch {
	case route.DeadEnd == MissingExchange:
		return fmt.Sprintf("Exchange %q does not exist: declare it and bind a queue to it.", route.Exchange)
	case route.DeadEnd == ExpiryCycle:
		return "The broker drops a message that returns to a queue it expired from: put a reject in the cycle, or end it in a parking queue."
	case route.Exchange == "":
		return fmt.Sprintf("No queue is named %q: declare it or correct the name.", route.Key)
	default:
		return fmt.Sprintf("No binding of exchange %q matches key %q: bind a queue or correct the key.", route.Exchange, route.Key)
	}
}
