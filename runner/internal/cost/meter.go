// Package cost measures what a run costs the broker in CPU, memory and disk. It reads each node
// from its process or from its Prometheus plugin, and leaves the harness's own cost to package usage.
package cost

import (
	"context"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"dlxbench/result"
	"dlxbench/runner/internal/await"
)

// reading is the state of one node at one moment. A nil figure is not known.
type reading struct {
	at time.Time
	// cpu counts from the node's start, so it falls or life changes at a restart.
	cpu  time.Duration
	life int
	// disk counts from any fixed level.
	memory, disk *int64
	// memoryRoom and diskRoom are the bytes left before each alarm.
	memoryRoom, diskRoom *int64
	// refreshed is the node's uptime when it last worked out memory and disk; 0 if they are read directly.
	refreshed time.Duration
}

// gauge reads one node, for one caller at a time. Unless thorough is set, it may repeat a figure that is dear to read.
type gauge interface {
	read(ctx context.Context, thorough bool) (reading, error)
}

// Meter reads one broker, for one run at a time. A nil Meter measures nothing.
type Meter struct {
	source   result.Source
	gauges   []gauge
	interval time.Duration
	idle     *float64 // cores
}

const (
	// An idle node uses about 0.15% of a core, and several times that for a moment after it boots.
	quietCores = 0.004
	idleLimit  = 2 * time.Second
	// A glance is too short to even out a node's timers, so it takes more to count as busy.
	glance, glanceCores, glanceLimit = 20 * time.Millisecond, 0.1, time.Second
)

// learnIdle is done once for a broker, at the pace of a run's readings, so that their own cost is part of it.
func (m *Meter) learnIdle(ctx context.Context) {
	if cores := m.quietest(ctx, m.interval, quietCores, idleLimit); !math.IsInf(cores, 1) {
		m.idle = &cores
	}
}

// AwaitQuiet keeps what is left of the last run's clean-up out of the next run's cost. A given broker may never be quiet.
func (m *Meter) AwaitQuiet(ctx context.Context) {
	if m != nil && m.source == result.FromProcesses {
		m.quietest(ctx, glance, glanceCores, glanceLimit)
	}
}

// quietest is the fewest cores in use over any one window, or +Inf. It watches until they are at most enough a node, or for limit.
func (m *Meter) quietest(ctx context.Context, window time.Duration, enough float64, limit time.Duration) float64 {
	fewest := math.Inf(1)
	before, err := m.readAll(ctx)
	for left := limit; left > 0 && err == nil && fewest > enough*float64(len(m.gauges)) && await.Sleep(ctx, window); left -= window {
		var after []reading
		if after, err = m.readAll(ctx); err == nil {
			var cores float64
			for i := range after {
				cores += after[i].coresSince(before[i])
			}
			fewest, before = min(fewest, cores), after
		}
	}
	return fewest
}

func (m *Meter) readAll(ctx context.Context) ([]reading, error) {
	readings := make([]reading, len(m.gauges))
	var all errgroup.Group
	for i, g := range m.gauges {
		all.Go(func() (err error) {
			readings[i], err = g.read(ctx, false)
			return err
		})
	}
	return readings, all.Wait()
}

// cpuSince counts all of a new life. What the old one used after its last reading is lost with it.
func (r reading) cpuSince(before reading) time.Duration {
	if r.life != before.life || r.cpu < before.cpu {
		return r.cpu
	}
	return r.cpu - before.cpu
}

func (r reading) coresSince(before reading) float64 {
	return r.cpuSince(before).Seconds() / r.at.Sub(before.at).Seconds()
}
