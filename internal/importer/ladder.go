package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// rung is a wait queue that leads back to a work queue, and the way into it.
type rung struct {
	queue *scenarios.Queue
	to    scenarios.Target
	wait  time.Duration
}

// maxRungs bounds a ladder, and a chain of wait queues within one rung.
const maxRungs = 32

// ladder lists the wait queues that lead back to a queue, shortest first. It is empty if rejects
// reach them all; otherwise only a republish can explain them.
func (x *extract) ladder(s *subject) (rungs []rung) {
	published := x.topology.Publish(&s.entry.Publisher)
	for i := range x.vhost.Plan.Queues {
		q := &x.vhost.Plan.Queues[i]
		if q.TTL == nil || q.DeadLetter == nil || x.chosen[q.Name] || slices.Contains(published.To, q.Name) {
			continue
		}
		for _, to := range x.waysInto(q, published.Label, s.queue.Name) {
			label := published.Label
			label.Key = to.Key
			if wait, back := x.leadsBack(q, label, s.queue); back {
				rungs = append(rungs, rung{q, to, wait})
				break
			}
		}
	}
	if !slices.ContainsFunc(rungs, func(r rung) bool { return !slices.Contains(s.queues, r.queue.Name) }) {
		return nil
	}
	slices.SortStableFunc(rungs, func(a, b rung) int { return cmp.Compare(a.wait, b.wait) })
	return rungs[:min(len(rungs), maxRungs)]
}

// waysInto lists the targets that reach a queue; last those that reach others too. Where a binding
// leaves the key open, the work queue's own key or name may be what takes a message back.
func (x *extract) waysInto(q *scenarios.Queue, label routing.Label, work string) []scenarios.Target {
	var alone, shared []scenarios.Target
	own := label.Key
	for _, b := range q.Bind[:min(len(q.Bind), maxEntries)] {
		source := x.topology.Exchange(b.Exchange)
		for _, key := range []string{own, work, routing.KeyFor(b.Key)} {
			if label.Key = key; source == nil || !source.Takes(b, label) {
				continue
			}
			to := scenarios.Target{Exchange: b.Exchange, Key: key}
			if len(x.topology.Take(work, scenarios.Step{Do: scenarios.Republish, To: to}, label).To) == 1 {
				alone = append(alone, to)
			} else {
				shared = append(shared, to)
			}
		}
	}
	return slices.Concat(alone, []scenarios.Target{{Key: q.Name}}, shared)
}

// leadsBack follows a message as it expires from one wait queue after another.
func (x *extract) leadsBack(first *scenarios.Queue, label routing.Label, work *scenarios.Queue) (wait time.Duration, back bool) {
	q := first
	for range maxRungs {
		hop := x.topology.DeadLetter(q.Name, result.MoveExpired, label)
		wait = min(wait+ttl(q), scenarios.MaxDuration)
		if slices.Contains(hop.To, work.Name) {
			// A wait queue that could serve several belongs to the one that it is named after.
			shared := len(hop.To) > 1 || first.DeadLetter.Key == nil
			return wait, waitsFor(q, work) && (!shared || cmp.Or(x.namedAfter(first.Name), work.Name) == work.Name)
		}
		if len(hop.To) != 1 {
			break
		}
		next := x.topology.Queue(hop.To[0])
		if next.TTL == nil || !waitsFor(q, next) {
			break
		}
		q, label = next, hop.Label
	}
	return 0, false
}

// namedAfter is the longest name of a work queue that starts this one, up to a separator; "" if none does.
func (x *extract) namedAfter(name string) string {
	for end := len(name) - 1; end > 0; end-- {
		if strings.ContainsRune("._-:/", rune(name[end])) && x.topology.Queue(name[:end]) != nil && !waitName.MatchString(name[:end]) {
			return name[:end]
		}
	}
	return ""
}

// parkingQueue is the queue whose name says that a work queue's failures end there; nil if there is none.
func (x *extract) parkingQueue(work string) *scenarios.Queue {
	var common []*scenarios.Queue
	for i := range x.vhost.Plan.Queues {
		q := &x.vhost.Plan.Queues[i]
		if x.chosen[q.Name] || !deadName.MatchString(q.Name) || q.TTL != nil && q.DeadLetter != nil {
			continue
		}
		switch x.namedAfter(q.Name) {
		case work:
			return q
		case "":
			common = append(common, q)
		}
	}
	if len(common) == 1 {
		return common[0]
	}
	return nil
}
