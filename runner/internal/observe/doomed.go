package observe

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/scenarios"
)

// doomedMessages are those that the census found on their way to a dead end.
type doomedMessages struct {
	mu    sync.Mutex
	known map[doomedKey]*result.Doomed // nil for a place with a way out
	list  []*result.Doomed
}

type doomedKey struct {
	queue  *Queue
	lostAt *result.Route // where the steps that it has still to take end
	label  routing.Label
}

func (o *Observer) noteIfDoomed(s *Message, q *Queue, ownExpiration string) {
	var lostAt *result.Route
	if q.servedIn() != nil && q.Place().Role != scenarios.Dead && s.cell.Read().Has(ledger.Poisoned) {
		lostAt = q.servedIn().poisonLostAt.Load()
	}
	if lostAt == nil && q.TTL == nil && ownExpiration == "" {
		return
	}
	key := doomedKey{q, lostAt, s.label}
	var expiration *time.Duration
	if own, has := ParseExpiration(ownExpiration); has {
		expiration = &own
	}
	all := &o.Census.doomed
	all.mu.Lock()
	defer all.mu.Unlock()
	doomed, known := all.known[key]
	if !known {
		if ahead := o.Topology().Expiries(routing.Hop{Route: result.Route{To: []string{q.Name}}, Label: key.label}); ahead.Doomed {
			last := slices.IndexFunc(ahead.Waits, func(w routing.Wait) bool { return w.Queue == ahead.DeadEnd.From })
			doomed = &result.Doomed{Queue: q.Name, End: *ahead.DeadEnd, Within: ahead.Waits[last].Nominal(expiration).Seconds()}
		} else if lostAt != nil {
			doomed = &result.Doomed{Queue: q.Name, End: *lostAt, Within: q.servedIn().Place().Chain.Seconds()}
		}
		if doomed != nil {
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
	if e := s.cell.Read(); !e.Has(ledger.Processed) && o.kindOf(s.ID, e) == goodKind {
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
