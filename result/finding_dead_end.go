package result

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// findDeadEnds reports routes of one kind of dead end that messages really took.
func findDeadEnds(kind DeadEnd) func(*Run) []Finding {
	return func(run *Run) (findings []Finding) {
		type place struct {
			from, exchange, key string
			move                Move
		}
		var routes []Route
		counts := map[place]int64{}
		add := func(route Route, count int64) {
			if at := (place{route.From, route.Exchange, route.Key, route.Move}); count > 0 && route.DeadEnd == kind {
				if counts[at] == 0 {
					routes = append(routes, route)
				}
				counts[at] += count
			}
		}
		for _, flow := range run.Flows {
			add(flow.Route, flow.Count)
		}
		// Nobody saw these expire, but they were lost, and nothing else explains it.
		for _, loss := range run.Losses {
			if loss.Flow >= 0 && loss.Flow < len(run.Flows) && run.lostOnward(&run.Flows[loss.Flow]) {
				add(*run.Flows[loss.Flow].Onward, loss.Count)
			}
		}
		for _, route := range routes {
			count := counts[place{route.From, route.Exchange, route.Key, route.Move}]
			finding := Finding{Message: fmt.Sprintf("%s messages reached no queue at %s. %s", humanize.Comma(count), describeMove(route), explainDeadEnd(route))}
			if route.Move != MovePublish {
				finding.Queue = route.From
			}
			findings = append(findings, finding)
		}
		return findings
	}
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
