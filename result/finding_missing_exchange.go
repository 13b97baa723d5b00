package result

import "fmt"

func findMissingExchange(run *Run) []Finding {
	return findDeadEnds(run, MissingExchange, func(route Route) string {
		return fmt.Sprintf("Exchange %q does not exist, and the broker tells no client. Declare it and bind a queue to it.", route.Exchange)
	})
}
