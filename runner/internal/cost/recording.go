package cost

import (
	"cmp"
	"context"
	"math"
	"sync"
	"time"

	"dlxbench/result"
)

const (
	// A node's last reading stands for this many intervals.
	standsFor = 4
	// Readings come this long before the run's samples, which would otherwise race them and miss some.
	lead = 50 * time.Millisecond
	// RabbitMQ looks at its free disk every 10 s.
	diskRefresh = 10 * time.Second
)

// Recording is what one run has cost so far. Each node is read by a goroutine of its own,
// so that one which hangs holds up neither the others nor the run. A nil Recording measures nothing.
type Recording struct {
	meter   *Meter
	shard   bool
	stop    chan struct{}
	readers sync.WaitGroup

	mu                 sync.Mutex
	nodes              []account
	maxMemory, maxDisk *int64
}

// account adds up the readings of one node.
type account struct {
	first, last reading
	cpu         time.Duration
	leastDisk   *int64   // a write-ahead log that is cut during the run must not hide what the run adds
	cores       *float64 // between the last two readings
	// partial is true if the reading at the start or at the end failed.
	partial bool
}

// Start returns once each node has been read. shard says that the run is one of several parts.
func (m *Meter) Start(ctx context.Context, shard bool) *Recording {
	if m == nil {
		return nil
	}
	r := &Recording{meter: m, shard: shard, stop: make(chan struct{}), nodes: make([]account, len(m.gauges))}
	var begun sync.WaitGroup
	for node := range m.gauges {
		begun.Add(1)
		r.readers.Go(func() {
			r.read(ctx, node, true)
			begun.Done()
			r.follow(ctx, node)
		})
	}
	begun.Wait()
	return r
}

func (r *Recording) follow(ctx context.Context, node int) {
	began := time.Now()
	timer := time.NewTimer(r.meter.interval - lead)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
			r.read(ctx, node, false)
			timer.Reset(r.meter.interval - (time.Since(began)+lead)%r.meter.interval)
		case <-r.stop:
			r.read(ctx, node, true)
			return
		}
	}
}

// Stop takes the last reading.
func (r *Recording) Stop() {
	if r != nil {
		close(r.stop)
		r.readers.Wait()
	}
}

func (r *Recording) read(ctx context.Context, node int, startOrEnd bool) {
	now, err := r.meter.gauges[node].read(ctx, startOrEnd)
	r.mu.Lock()
	defer r.mu.Unlock()
	a := &r.nodes[node]
	switch {
	case err != nil:
		a.partial = a.partial || startOrEnd
		return
	case a.first.at.IsZero():
		a.first = now
	default:
		a.cpu, a.cores = a.cpu+now.cpuSince(a.last), new(now.coresSince(a.last))
	}
	if a.last = now; now.disk != nil && (a.leastDisk == nil || *now.disk < *a.leastDisk) {
		a.leastDisk = now.disk
	}
	r.maxMemory, r.maxDisk = higher(r.maxMemory, r.sum(account.memory)), higher(r.maxDisk, r.sum(account.diskGrowth))
}

// memory is nil while the node's figure is still one from before the run.
func (a account) memory() *int64 {
	if a.last.refreshed != 0 && a.last.refreshed == a.first.refreshed {
		return nil
	}
	return a.last.memory
}

func (a account) diskGrowth() *int64 {
	if a.first.disk == nil || a.last.disk == nil || a.last.refreshed != 0 && (a.last.refreshed-a.first.refreshed).Abs() < diskRefresh {
		return nil
	}
	return new(*a.last.disk - *a.leastDisk)
}

func (r *Recording) stale(a account) bool { return time.Since(a.last.at) > standsFor*r.meter.interval }

// sum is nil unless every node has the figure, since a part would pass for the whole.
func (r *Recording) sum(figure func(account) *int64) *int64 {
	var total int64
	for _, a := range r.nodes {
		part := figure(a)
		if part == nil || r.stale(a) {
			return nil
		}
		total += *part
	}
	return &total
}

func higher(a, b *int64) *int64 {
	if a != nil && b != nil && *b > *a {
		return b
	}
	return cmp.Or(a, b)
}

// Sample is nil while some node has no recent reading. It never waits for one.
func (r *Recording) Sample() *result.BrokerSample {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var cores float64
	for _, a := range r.nodes {
		if a.cores == nil || r.stale(a) {
			return nil
		}
		cores += *a.cores
	}
	return &result.BrokerSample{Cores: math.Round(cores*1e4) / 1e4, Memory: r.sum(account.memory), Disk: r.sum(account.diskGrowth)}
}

// Complete writes the totals so far into a run that has its count of publishes.
func (r *Recording) Complete(run *result.Run) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	b := &run.Broker
	b.Source, b.MaxMemory, b.MaxDisk = r.meter.source, r.maxMemory, r.maxDisk
	var cpu, watched time.Duration
	for _, a := range r.nodes {
		if a.partial || a.cores == nil {
			return
		}
		cpu, watched = cpu+a.cpu, max(watched, a.last.at.Sub(a.first.at))
	}
	if b.CPU = new(cpu.Seconds()); r.meter.idle != nil {
		b.IdleCPU = new(*r.meter.idle * watched.Seconds())
	}
	if !r.sharesBroker() {
		b.CPUPerMessage = b.CPUPer(run.Publish.Count)
	}
}

// sharesBroker tells whether the broker also works for the messages of other shards.
func (r *Recording) sharesBroker() bool { return r.shard && r.meter.source == result.FromMetrics }
