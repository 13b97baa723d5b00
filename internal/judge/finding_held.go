package judge

import (
	"cmp"
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/result"
)

func findDeadLettersHeld(run evidence) (findings []finding) {
	for _, flow := range where(run.Flows, func(f result.Flow) bool { return f.Held > 0 }) {
		places := run.reach(&flow)
		if flow.Move != result.MovePublish && flow.Move != result.MoveRepublish {
			places = slices.Insert(places, 0, flow.From)
		}
		places = where(places, func(name string) bool { return run.Queues[name] != nil && run.Queues[name].AtLeastOnce })
		fix := "It passes them on once their target has room and answers; RabbitMQ tries again every 3 minutes, so a longer drain can settle them."
		if end := cmp.Or(run.cycleAhead(&flow), flow.Onward, &flow.Route); end.Kept {
			places, fix = []string{end.From}, fmt.Sprintf("Their route ends there; see %s.", end.DeadEnd)
		}
		if len(places) > 0 {
			findings = append(findings, finding{Queue: places[0], Message: fmt.Sprintf(
				"%s messages, last seen at %s, may be held in %s, which dead-letters at least once and shows no client what it holds. %s",
				comma(flow.Held), describeMove(flow.Route), advice.Quoted(places), fix)})
		}
	}
	return deciding(result.Unknown, findings, "messages.lost")
}
