package result

import "fmt"

func findUnroutable(run *Run) []Finding {
	findings := findDeadEnds(run, Unroutable, func(route Route) string {
		if route.Exchange == "" {
			return fmt.Sprintf("No queue is named %q. Declare it or correct the name.", route.Key)
		}
		return fmt.Sprintf("No binding of exchange %q matches them, with key %q. Bind a queue or correct the key.", route.Exchange, route.Key)
	})
	// Returns on a route that was whole at the start. Those of an expired queue have their own code.
	var returns ranking
	for _, flow := range run.Flows {
		if flow.Returned > 0 && flow.DeadEnd == "" && firstQueue(run, flow.To, canExpire) == "" {
			returns.add(leftQueue(flow.Route), float64(flow.Returned),
				"The broker returned messages at %s (%s of them), since the queues %q or their bindings were gone. "+
					"Make those durable, and neither exclusive nor auto_delete.", describeMove(flow.Route), comma(flow.Returned), flow.To)
		}
	}
	return append(findings, returns.worstFirst()...)
}
