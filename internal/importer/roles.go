package importer

import (
	"regexp"
	"slices"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// An export does not say who reads a queue, and a work queue with a TTL before its dead-letter queue has
// the very shape of a wait queue before its work queue. Only names tell them apart.
var (
	waitName = regexp.MustCompile(`(?i)retry|retries|wait|delay|back-?off`)
	deadName = regexp.MustCompile(`(?i:dlq|dead.?letter|(^|[^a-z])(dead|dl|dlx|park(ed|ing)?|parkinglot|errors?|failed|failures?|poison)($|[^a-z]))|[a-z](Dead|Error|Failed|Park)`)
)

// waitsFor tells whether a queue looks like a wait before the one that its dead letters reach.
func waitsFor(q, next *scenarios.Queue) bool {
	switch {
	case q.TTL == nil || q == next:
		return false
	case waitName.MatchString(q.Name):
		return true
	case deadName.MatchString(next.Name) || waitName.MatchString(next.Name):
		return false
	}
	return next.TTL == nil || next.DeadLetter == nil || ttl(q) <= ttl(next)
}

// workQueues guesses which queues of the vhost an application reads: those that neither wait nor park.
func (x *extract) workQueues() (names []string) {
	waits, parks, retried := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := range x.vhost.Plan.Queues {
		q := &x.vhost.Plan.Queues[i]
		if q.DeadLetter == nil {
			continue
		}
		waits[q.Name] = waitName.MatchString(q.Name)
		var next []string
		for _, e := range x.entries(q) {
			next = append(next, x.topology.DeadLetter(q.Name, result.MoveExpired, routing.Label{Key: e.To.Key, Headers: &e.Headers}).To...)
		}
		waits[q.Name] = waits[q.Name] || slices.ContainsFunc(next, func(name string) bool { return waitsFor(q, x.topology.Queue(name)) })
		for _, name := range next {
			retried[name] = retried[name] || waits[q.Name]
			parks[name] = parks[name] || name != q.Name
		}
	}
	for _, q := range x.vhost.Plan.Queues {
		if !waits[q.Name] && !deadName.MatchString(q.Name) && (retried[q.Name] || !parks[q.Name]) {
			names = append(names, q.Name)
		}
	}
	return names
}
