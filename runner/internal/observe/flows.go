package observe

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
)

// flow is an edge of the topology, with its counts and what can follow a move along it.
type flow struct {
	result.Route
	routing.Expiries
	index   int
	layout  *layout  // in which it was first taken
	targets []*Queue // To
	// mayBeHeld is true if an at-least-once queue can hold a message out of sight after this move.
	mayBeHeld bool
	// mayBeDropped is true if a limit that the scenario set can then discard it.
	mayBeDropped bool

	count, returned, nacked atomic.Int64
}

func (f *flow) leadsTo(queue string) bool {
	_, found := slices.BinarySearch(f.To, queue)
	return found
}

// flows numbers the edges. Its lock is taken once for each edge and user, never for each message.
type flows struct {
	layout *atomic.Pointer[layout]

	mu    sync.Mutex
	list  []*flow
	known map[flowKey]*flow
	// frozen is a copy of list that readers use without the lock.
	frozen atomic.Pointer[[]*flow]
}

type flowKey struct {
	from, exchange, key, to, reached string
	move                             result.Move
	expiring                         bool
}

func (fs *flows) of(hop routing.Hop) *flow {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	now := fs.layout.Load()
	key, expiries := flowKey{hop.From, hop.Exchange, hop.Key, strings.Join(hop.To, "\n"), "", hop.Move, hop.Label.Expiring}, routing.Expiries{}
	if f := fs.known[key]; f != nil && f.layout == now {
		return f
	}
	// What follows a hop can have changed since.
	if expiries = now.topology.Expiries(hop); fs.known[key] != nil && !slices.Equal(fs.known[key].Reached, expiries.Reached) {
		key.reached = strings.Join(expiries.Reached, "\n")
	}
	if f := fs.known[key]; f != nil {
		return f
	}
	if len(fs.list) == ledger.MaxFlows {
		// Plans that come near this are refused before they start.
		return fs.list[ledger.MaxFlows-1]
	}
	f := &flow{Route: hop.Route, Expiries: expiries, layout: now, index: len(fs.list)}
	for _, name := range f.To {
		f.targets = append(f.targets, now.queues[name])
	}
	// Only the broker's own dead-lettering is at-least-once.
	if hop.Move != result.MovePublish && hop.Move != result.MoveRepublish {
		f.mayBeHeld = now.queues[hop.From].atLeastOnce()
	}
	for _, wait := range f.Waits {
		f.mayBeHeld = f.mayBeHeld || now.queues[wait.Queue].atLeastOnce()
	}
	for _, name := range f.Reached {
		q := now.queues[name]
		q.parks.CompareAndSwap(false, hop.Move != result.MovePublish)
		f.mayBeDropped = f.mayBeDropped || q.DeadLetter == nil && (q.Place().Expires || q.Sheds() || q.DeliveryLimit != nil)
	}
	fs.known[key] = f
	fs.list = append(fs.list, f)
	fs.frozen.Store(new(fs.list))
	return f
}

func (fs *flows) all() []*flow { return *fs.frozen.Load() }

func (fs *flows) totals() []result.Flow {
	list := fs.all()
	totals := make([]result.Flow, len(list))
	for i, f := range list {
		totals[i] = result.Flow{Route: f.Route, Count: f.count.Load(), Returned: f.returned.Load(), Nacked: f.nacked.Load(), Onward: f.Expiries.DeadEnd, Doomed: f.Doomed}
		totals[i].Unasked = f.Move.ByBroker() && !f.layout.queues[f.From].asksFor(string(f.Move))
	}
	return totals
}
