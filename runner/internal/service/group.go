package service

import (
	"context"
	"slices"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/result"
	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/meter"
	"dlxbench/runner/internal/proxy"
	"dlxbench/scenarios"
)

const (
	// stopGrace is how long consumer-stop waits before it kills, as Docker does.
	stopGrace = 10 * time.Second
	// endGrace is the same for the end of the run, when nothing that the service does counts any more.
	endGrace = time.Second
	// glance is how often a wait on a service looks again.
	glance = 5 * time.Millisecond
)

// Group is one service: its instances, its dependency, and what faults do to them.
type Group struct {
	*tracker
	instances  []*instance
	dependency *retry.Dependency
	password   string
	closing    <-chan struct{}
	disturbed  func() bool // a fault is under way, or has just been

	// Guarded by the tracker's lock.
	consumers      map[string]int64 // by queue
	shown          map[string]int64 // the part of them that the observer knows of
	autoAck        bool
	downs, outages int
	slowings       retry.Slowings
}

func (g *Group) locked(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
}

// until waits for a condition, which it asks under the lock, or for stop.
func (g *Group) until(stop <-chan struct{}, holds func() bool) {
	for met := false; ; {
		if g.locked(func() { met = holds() }); met {
			return
		}
		select {
		case <-time.After(glance):
		case <-stop:
			return
		}
	}
}

func (g *Group) showConsumers(queue string) {
	if g.report == nil {
		return
	}
	if q := g.report.Queue(queue); q != nil {
		q.Subscribers.Add(g.consumers[queue] - g.shown[queue])
		g.shown[queue] = g.consumers[queue]
	}
}

// takeDown ends each process by end, and keeps the service down until undo.
func (g *Group) takeDown(end func(*instance)) (awaitDown func(context.Context), undo func()) {
	deadline := time.Now().Add(stopGrace)
	g.locked(func() {
		g.downs++
		for _, in := range g.instances {
			if in.process != nil {
				end(in)
			}
		}
	})
	return func(ctx context.Context) {
		g.until(ctx.Done(), func() bool {
			for _, in := range g.instances {
				if time.Now().After(deadline) {
					in.kill()
				}
			}
			return !slices.ContainsFunc(g.instances, func(in *instance) bool { return in.process != nil })
		})
	}, func() { g.locked(func() { g.downs-- }) }
}

// Crash kills its processes.
func (g *Group) Crash() (awaitDown func(context.Context), undo func()) {
	return g.takeDown((*instance).kill)
}

// Stop sends them SIGTERM.
func (g *Group) Stop() (awaitDown func(context.Context), undo func()) {
	g.locked(func() {
		if g.report.AllSettled() {
			g.totals.IdleStops++
		}
	})
	return g.takeDown(func(in *instance) {
		in.stopping = true
		in.process.Terminate()
	})
}

// Pause freezes them.
func (g *Group) Pause() (undo func()) {
	var resumes []func()
	g.locked(func() {
		for _, in := range g.instances {
			if in.process != nil {
				resumes = append(resumes, in.process.Pause())
			}
		}
	})
	return func() {
		for _, resume := range resumes {
			resume()
		}
	}
}

// Slow makes each call of the dependency take the fault's work, or as long as an overlapping slowing has it.
func (g *Group) Slow(f *scenarios.Fault) (undo func()) {
	g.locked(func() { g.slowings = append(g.slowings, f) })
	return func() { g.locked(func() { g.slowings.Remove(f) }) }
}

// FailDependency fails every call.
func (g *Group) FailDependency() (undo func()) {
	g.locked(func() { g.outages++ })
	return func() { g.locked(func() { g.outages-- }) }
}

// CloseChannels has the broker close each channel that takes from a queue.
func (g *Group) CloseChannels() {
	for _, in := range g.instances {
		in.proxy.CloseChannels()
	}
}

// Arm sets a crash point, which strikes once.
func (g *Group) Arm(point *scenarios.Fault, struck func()) {
	g.locked(func() {
		if len(g.Command) == 0 {
			return
		}
		if g.points.armed = append(g.points.armed, armedPoint{point, struck}); g.points.stories == nil {
			g.points.stories = map[proxy.Token]*story{}
		}
	})
}

// isStill also needs each instance to be back at its queue.
func (g *Group) isStill() bool {
	return g.still(g.report.Now()) && !slices.ContainsFunc(g.instances, func(in *instance) bool { return in.taking == 0 })
}

func (g *Group) noteAway() {
	for _, in := range g.instances {
		if in.taking == 0 && (in.process != nil || in.Listen != "") {
			g.totals.Away = max(g.totals.Away, meter.Seconds(time.Since(in.awaySince)))
		}
	}
}

// complete adds the service to a run's totals, and to its consumer what was learnt of it.
func (g *Group) complete(out *result.Run, final bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := g.total(final)
	if len(g.Command) > 0 && (final || await.IsClosed(g.closing)) {
		s.CPU, s.MaxRSS = new(0.0), new(int64(0))
		for _, in := range g.instances {
			*s.CPU, *s.MaxRSS = *s.CPU+meter.Seconds(in.cpu), max(*s.MaxRSS, in.maxRSS)
		}
	}
	c := out.Consumer(g.Name)
	c.AutoAck, c.AcksFirst, c.Planned, c.Nacks = g.autoAck, s.Republishes.AfterAck > 0, s.PoisonAtLast, g.nacks
	if s.PoisonOpen > 0 || !final {
		c.Planned = max(c.Planned, mostAttempts)
	}
	if s.Prefetch != nil {
		c.Slots = *s.Prefetch * g.Count
	}
	out.Services = append(out.Services, s)
}

// mostAttempts is the plan that is assumed of a service whose poison has not yet been put aside.
const mostAttempts = 40
