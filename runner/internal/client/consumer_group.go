package client

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"

	"dlxbench/internal/retry"
	"dlxbench/scenarios"
)

// consumerGroup is what the members of an imitated group share.
type consumerGroup struct {
	*observe.Group
	now         func() time.Duration
	rule        retry.Rule
	dependency  *retry.Dependency
	republishes bool
	redeclares  map[*scenarios.Step][]namespace.QueueSpec
	exchanges   map[*scenarios.Step]string // as the broker names them
	members     []*consumer

	loopsPoison bool         // nothing will ever take requeued poison away
	progress    atomic.Int64 // deliveries that were not turns of a poison loop
	looping     atomic.Int64 // where poison loops and no limit or fault can take it away: how many messages do
	busy        atomic.Int64 // where poison loops: those of them that are at hand

	// What faults do to it.
	outages, pauses, downs atomic.Int32
	resumedAt, unpausedAt  atomic.Int64                    // the latest end of a pause or a slowing, and of a pause
	slowest                atomic.Pointer[scenarios.Fault] // of slowings; nil if there is none
	slowing                sync.Mutex
	slowings               retry.Slowings
}

func (c *control) newConsumerGroup(observed *observe.Group) *consumerGroup {
	steps, q := observed.OnFailure.Steps, observed.Consumes
	g := &consumerGroup{
		Group: observed, now: c.Now, rule: retry.Rule{OnFailure: observed.OnFailure}, dependency: retry.NewDependency(observed.Fail.OverCapacity),
		republishes: slices.ContainsFunc(steps, func(step scenarios.Step) bool { return step.Do == scenarios.Republish }),
		loopsPoison: len(steps) == 1 && steps[0].Do == scenarios.Requeue && len(c.Topology().Consumers(q.Name)) == 1 && q.Type == scenarios.Classic && !q.Place().Expires,
	}
	g.redeclares, g.exchanges = map[*scenarios.Step][]namespace.QueueSpec{}, map[*scenarios.Step]string{}
	for i := range steps {
		g.exchanges[&steps[i]] = c.Names.Exchange(steps[i].To.Exchange)
		for _, name := range c.Topology().Redeclares(q.Name, steps[i]) {
			if to := c.Queue(name); !to.Exclusive && to.Index < len(c.specs) && c.specs[to.Index].Name == c.Names.Queue(name) {
				g.redeclares[&steps[i]] = append(g.redeclares[&steps[i]], c.specs[to.Index])
			}
		}
	}
	for range g.Count {
		g.members = append(g.members, &consumer{
			consumerGroup: g, control: c, report: c.NewReporter(observed), spec: c.specs[q.Index],
			wake: make(chan struct{}, 1),
		})
	}
	return g
}

func (g *consumerGroup) wakeAll() {
	for _, c := range g.members {
		await.Signal(c.wake)
	}
}

// raiseUntil adds one to a count of faults, and returns the function that takes it back.
func (g *consumerGroup) raiseUntil(faults *atomic.Int32, onUndo ...*atomic.Int64) (undo func()) {
	faults.Add(1)
	g.wakeAll()
	return func() {
		for _, at := range onUndo {
			at.Store(int64(g.now()))
		}
		faults.Add(-1)
		g.wakeAll()
	}
}

// crashWindow is how long a crash waits for a republish to strike in the middle of.
const crashWindow = 250 * time.Millisecond

// Crash keeps the group away until undo.
func (g *consumerGroup) Crash() (awaitDown func(context.Context), undo func()) {
	deadline := g.now()
	if g.republishes {
		deadline += crashWindow
	}
	undo = g.raiseUntil(&g.downs)
	for _, c := range g.members {
		c.crashBy.Store(int64(deadline))
	}
	g.wakeAll()
	return func(ctx context.Context) {
		up := func(c *consumer) bool { return c.crashBy.Load() != noCrash && c.serving.Load() }
		// One whose write is stalled cannot crash.
		for ctx.Err() == nil && slices.ContainsFunc(g.members, up) && g.now() < deadline+time.Second {
			await.Sleep(ctx, time.Millisecond)
		}
	}, undo
}

// Pause stops its handlers.
func (g *consumerGroup) Pause() (undo func()) {
	return g.raiseUntil(&g.pauses, &g.unpausedAt, &g.resumedAt)
}

// FailDependency fails every attempt.
func (g *consumerGroup) FailDependency() (undo func()) { return g.raiseUntil(&g.outages) }

// Slow makes each attempt take the fault's work, or as long as an overlapping slowing has it.
func (g *consumerGroup) Slow(f *scenarios.Fault) (undo func()) {
	change := func(edit func()) {
		g.slowing.Lock()
		defer g.slowing.Unlock()
		edit()
		slowest := g.slowings.Slowest()
		if g.mayShorten(g.slowest.Load(), slowest) {
			g.resumedAt.Store(int64(g.now())) // or the slow attempt in hand would turn into several past ones
		}
		g.slowest.Store(slowest)
		g.wakeAll()
	}
	change(func() { g.slowings = append(g.slowings, f) })
	return func() { change(func() { g.slowings.Remove(f) }) }
}

// mayShorten tells whether the attempt in hand can get shorter as one slowing gives way to another. Either may be nil.
func (g *consumerGroup) mayShorten(from, to *scenarios.Fault) bool {
	switch {
	case from == to:
		return false
	case to == nil, to.Spread.IsSet():
		return true
	case from == nil:
		return g.Spread.IsSet()
	default:
		return from.Spread.IsSet() || to.Work < from.Work
	}
}
