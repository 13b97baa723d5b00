package result

import "slices"

// exits indexes a run's flows by the queue that they leave.
type exits map[string][]Flow

func exitsOf(run *Run) exits {
	index := exits{}
	for _, flow := range run.Flows {
		if flow.Move != MovePublish {
			index[flow.From] = append(index[flow.From], flow)
		}
	}
	return index
}

// moved counts the moves of one kind out of a queue.
func (e exits) moved(queue string, move Move) (count int64) {
	for _, flow := range e[queue] {
		if flow.Move == move {
			count += flow.Count
		}
	}
	return count
}

// reached lists the queues that a move leads to, and those that messages were seen to expire into from there.
func (e exits) reached(route Route) []string {
	queues, seen := slices.Clone(route.To), map[string]bool{}
	for _, name := range queues {
		seen[name] = true
	}
	for i := 0; i < len(queues); i++ {
		for _, flow := range e[queues[i]] {
			for _, name := range flow.To {
				if flow.Move == MoveExpired && flow.Count > 0 && !seen[name] {
					seen[name], queues = true, append(queues, name)
				}
			}
		}
	}
	return queues
}

// tracedLoss is a loss with what explains it: a dead end, a deleted queue, a full one, or nothing.
type tracedLoss struct {
	flow       Flow
	count      int64
	deadEnd    *Route
	gone, full string
}

// traceLosses gives each loss one cause, so that no two findings claim the same messages.
func traceLosses(run *Run) (traced []tracedLoss) {
	index := exitsOf(run)
	for _, loss := range run.Losses {
		if loss.Count <= 0 || loss.Flow < 0 || loss.Flow >= len(run.Flows) {
			continue
		}
		flow := run.Flows[loss.Flow]
		t := tracedLoss{flow: flow, count: loss.Count}
		reached := index.reached(flow.Route)
		gone := firstQueue(run, reached, func(q *Queue) bool { return q.Gone })
		if published := flow.Move == MovePublish || flow.Move == MoveRepublish; published && flow.Nacked == 0 {
			reached = reached[len(flow.To):] // these had room, or they would have nacked
		}
		full := firstQueue(run, reached, func(q *Queue) bool { return refusesWhenFull(q) && mayHaveFilled(run, q) })
		switch {
		case flow.DeadEnd != "":
			t.deadEnd = &flow.Route
		case gone != "":
			t.gone = gone
		case full != "":
			t.full = full
		default:
			t.deadEnd = flow.Onward
		}
		traced = append(traced, t)
	}
	return traced
}

// firstQueue is the first of the names whose queue matches, or "".
func firstQueue(run *Run, names []string, matches func(*Queue) bool) string {
	for _, name := range names {
		if q := run.Queues[name]; q != nil && matches(q) {
			return name
		}
	}
	return ""
}

// findDeadEnds gives one finding for each move that messages were seen to take into this kind of dead end.
func findDeadEnds(run *Run, kind DeadEnd, explain func(Route) string) []Finding {
	type place struct {
		from, exchange, key string
		move                Move
	}
	counts := map[place]int64{}
	add := func(r Route, count int64) {
		if kind != Unroutable {
			r.Key = "" // it plays no part
		}
		if count > 0 {
			counts[place{r.From, r.Exchange, r.Key, r.Move}] += count
		}
	}
	for _, flow := range run.Flows {
		if flow.DeadEnd == kind {
			add(flow.Route, max(flow.Count, flow.Returned))
		}
	}
	for _, loss := range traceLosses(run) {
		if loss.flow.DeadEnd == "" && loss.deadEnd != nil && loss.deadEnd.DeadEnd == kind {
			add(*loss.deadEnd, loss.count)
		}
	}
	var found ranking
	for p, count := range counts {
		route := Route{From: p.from, Move: p.move, Exchange: p.exchange, Key: p.key}
		found.add(leftQueue(route), float64(count), "Messages reached no queue after %s (%s of them). %s", describeMove(route), comma(count), explain(route))
	}
	return found.worstFirst()
}
