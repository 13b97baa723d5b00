package runner

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/result"
	"dlxbench/routes"
)

// doomedMessages are those that the census found waiting to expire into a dead end.
type doomedMessages struct {
	mu    sync.Mutex
	known map[doomedKey]*result.Doomed // nil for a place with a way out
	list  []*result.Doomed
}

type doomedKey struct {
	queue *queue
	label routes.Label
}

func (r *run) noteIfDoomed(s *sighting, q *queue, d *amqp.Delivery) {
	key := doomedKey{q, r.label(s, d.RoutingKey, d.Exchange, d.Headers)}
	var expiration *time.Duration
	if millis, err := strconv.ParseInt(d.Expiration, 10, 64); err == nil {
		key.label.Expiring, expiration = true, new(time.Duration(millis)*time.Millisecond)
	}
	all := &r.doomed
	all.mu.Lock()
	defer all.mu.Unlock()
	doomed, known := all.known[key]
	if !known {
		if ahead := r.topology.Expiries(routes.Hop{Route: result.Route{To: []string{q.Name}}, Label: key.label}); ahead.Doomed {
			last := slices.IndexFunc(ahead.Waits, func(w routes.Wait) bool { return w.Queue == ahead.DeadEnd.From })
			doomed = &result.Doomed{Queue: q.Name, End: *ahead.DeadEnd, Within: ahead.Waits[last].Nominal(expiration).Seconds()}
			all.list = append(all.list, doomed)
		}
		if all.known == nil {
			all.known = map[doomedKey]*result.Doomed{}
		}
		all.known[key] = doomed
	}
	if doomed == nil {
		return
	}
	doomed.Count++
	if e := s.cell.read(); !e.has(processed) && r.kindOf(s.id, e) == goodKind {
		doomed.Good++
	}
}

func (all *doomedMessages) totals() (totals []result.Doomed) {
	for _, doomed := range all.list {
		totals = append(totals, *doomed)
	}
	slices.SortStableFunc(totals, func(a, b result.Doomed) int { return cmp.Compare(a.Queue, b.Queue) })
	return totals
}
