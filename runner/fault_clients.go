package runner

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// ailments is what faults do to a consumer group.
type ailments struct {
	outages, pauses, downs atomic.Int32
	resumedAt, unpausedAt  atomic.Int64 // the latest end of a pause or a slowing, and of a pause
	slowWork               atomic.Int64 // the longest of slowings; 0 if there is none

	slowing  sync.Mutex
	slowings []time.Duration
}

// crashWindow is how long a crash waits for a republish to strike in the middle of.
const crashWindow = 250 * time.Millisecond

func undoAll(undos []func()) func(context.Context) error {
	return func(context.Context) error {
		for _, undo := range undos {
			undo()
		}
		return nil
	}
}

func onCrews(hurt func(*crew, *blow) (undo func())) injector {
	return func(_ context.Context, b *blow) (func(context.Context) error, error) {
		var undos []func()
		for _, g := range b.run.crews {
			if b.Group == "" || b.Group == g.Name {
				undos = append(undos, hurt(g, b), g.wakeAll)
				g.wakeAll()
			}
		}
		return undoAll(undos), nil
	}
}

func onNetworks(hurt func(*network, *blow) (undo func())) injector {
	return func(_ context.Context, b *blow) (func(context.Context) error, error) {
		var undos []func()
		for group, n := range b.run.networks {
			if b.Group == "" || b.Group == group {
				undos = append(undos, hurt(n, b))
			}
		}
		return undoAll(undos), nil
	}
}

func crashConsumers(g *crew, b *blow) (undo func()) {
	deadline := b.run.now()
	if g.republishes {
		deadline += crashWindow
	}
	g.downs.Add(1)
	for _, c := range g.members {
		c.crashBy.Store(int64(deadline))
	}
	return func() { g.downs.Add(-1) }
}

func pauseConsumers(g *crew, b *blow) (undo func()) {
	g.pauses.Add(1)
	return func() {
		g.unpausedAt.Store(int64(b.run.now()))
		g.resumedAt.Store(int64(b.run.now()))
		g.pauses.Add(-1)
	}
}

func slowConsumers(g *crew, b *blow) (undo func()) {
	g.slowing.Lock()
	defer g.slowing.Unlock()
	g.slowings = append(g.slowings, b.Work)
	g.slowWork.Store(int64(slices.Max(g.slowings)))
	return func() {
		g.slowing.Lock()
		defer g.slowing.Unlock()
		i := slices.Index(g.slowings, b.Work)
		g.slowings = slices.Delete(g.slowings, i, i+1)
		if work := int64(slices.Max(append([]time.Duration{0}, g.slowings...))); work != g.slowWork.Load() {
			g.resumedAt.Store(int64(b.run.now())) // or the slow attempt in hand would turn into several past ones
			g.slowWork.Store(work)
		}
	}
}

// crashAndWait returns once the consumers are down, so that the fault cannot end before it has struck.
func crashAndWait(ctx context.Context, b *blow) (func(context.Context) error, error) {
	undo, err := onCrews(crashConsumers)(ctx, b)
	deadline := b.run.now() + crashWindow + time.Second // one whose write is stalled cannot crash
	for _, g := range b.run.crews {
		for _, c := range g.members {
			for c.crashBy.Load() != noCrash && c.serving.Load() && b.run.now() < deadline {
				if !sleep(ctx, time.Millisecond) {
					return undo, err
				}
			}
		}
	}
	return undo, err
}

func failDependency(g *crew, _ *blow) (undo func()) {
	g.outages.Add(1)
	return func() { g.outages.Add(-1) }
}
