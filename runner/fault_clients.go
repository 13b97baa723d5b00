package runner

import (
	"context"
	"sync/atomic"
	"time"
)

// ailments is what faults do to a consumer group.
type ailments struct {
	outages, pauses, downs atomic.Int32
	resumedAt              atomic.Int64
	slowWork               atomic.Int64 // 0 unless slowed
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
		g.resumedAt.Store(int64(b.run.now()))
		g.pauses.Add(-1)
	}
}

func slowConsumers(g *crew, b *blow) (undo func()) {
	g.slowWork.Store(int64(b.Work))
	return func() {
		g.resumedAt.Store(int64(b.run.now())) // or the slow attempt in hand would turn into several past ones
		g.slowWork.CompareAndSwap(int64(b.Work), 0)
	}
}

func failDependency(g *crew, _ *blow) (undo func()) {
	g.outages.Add(1)
	return func() { g.outages.Add(-1) }
}
