package result

import "fmt"

func canExpire(q *Queue) bool { return q.Expires != nil }

func findQueueExpired(run *Run) []Finding {
	lost, returned := map[string]int64{}, map[string]int64{}
	for _, loss := range traceLosses(run) {
		lost[loss.gone] += loss.count
	}
	for _, flow := range run.Flows {
		for _, name := range flow.To {
			returned[name] += flow.Returned
		}
	}
	var found ranking
	for name, q := range run.Queues {
		if !q.Gone || !canExpire(q) {
			continue
		}
		harm := ""
		if lost[name] > 0 {
			harm += fmt.Sprintf(" Lost in it or on the way to it: %s.", comma(lost[name]))
		}
		if returned[name] > 0 {
			harm += fmt.Sprintf(" Publishes returned afterwards: %s.", comma(returned[name]))
		}
		found.add(name, float64(lost[name]+returned[name]),
			"The broker deleted queue %q, which expires after %s unused; publishing is no use of it, and its messages are not dead-lettered.%s "+
				"Keep a consumer on it, or remove expires and limit its messages with ttl.", name, roundedTime(*q.Expires), harm)
	}
	return found.worstFirst()
}
