// Package fault plays a plan's faults against consumers, networks and nodes, and times the recovery from each.
package fault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/meter"
	"dlxbench/scenarios"
)

// undoTimeout bounds each step that is left to a broker or a user's command.
const undoTimeout = 2 * time.Minute

// injector breaks one thing and returns how to mend it. An undo that comes with an error is still run.
type injector func(context.Context, *occurrence) (undo func(context.Context) error, err error)

var injectors = map[scenarios.FaultKind]injector{
	scenarios.ConsumerCrash:    crashConsumers,
	scenarios.ConsumerStop:     stopServices,
	scenarios.ChannelClose:     onServices(func(s Service, _ *occurrence) { s.CloseChannels() }),
	scenarios.ConsumerPause:    onConsumers(func(c Consumers, _ *occurrence) func() { return c.Pause() }),
	scenarios.ConsumerSlow:     onConsumers(func(c Consumers, b *occurrence) func() { return c.Slow(b.Fault) }),
	scenarios.DependencyOutage: onConsumers(func(c Consumers, _ *occurrence) func() { return c.FailDependency() }),
	scenarios.ConnectionCut:    onNetworks(func(n *Network, _ *occurrence) func() { return n.cut() }),
	scenarios.NetworkStall:     onNetworks(func(n *Network, _ *occurrence) func() { return n.stall() }),
	scenarios.NetworkDelay:     onNetworks(func(n *Network, b *occurrence) func() { return n.slow(b.Delay) }),
	scenarios.BrokerKill:       killNode,
	scenarios.BrokerRestart:    restartNode,
	scenarios.BrokerFreeze:     freezeNode,
	scenarios.MemoryAlarm:      raiseAlarm,
	scenarios.Exec:             runCommand,
}

// Targets are what faults act on.
type Targets struct {
	Consumers map[string]Consumers // by group
	Services  map[string]Service   // likewise
	Networks  map[string]*Network  // likewise
	Nodes     Nodes
	Prefix    string // of the run's queues on the broker
	// beforeLeaving, if set, is given a step that must run even if the process leaves at once.
	BeforeLeaving func(step func() error)
}

// occurrence is one strike of a fault.
type occurrence struct {
	*scenarios.Fault
	*Targets
	node int

	// Guarded by player.mu.
	at, end time.Duration // end is never while it lasts

	// The run's own goroutine's.
	before   steadyState
	recovery *float64
	late     result.Recorder
}

// Player plays a plan's faults.
type Player struct {
	Targets
	Now      func() time.Duration
	LoadOver <-chan struct{}
	// RepeatUntil is when the load is due to end, and repeats with it.
	RepeatUntil time.Duration

	stop    context.CancelFunc
	running sync.WaitGroup
	// Unfinished counts the faults that may still strike, and silencing those that may keep the broker from answering.
	Unfinished, Silencing atomic.Int64

	mu          sync.Mutex
	occurrences []*occurrence
	recovery    recovery
}

// Start plays each in its own time, and passes its error to fail.
func (p *Player) Start(ctx context.Context, faults []scenarios.Fault, fail func(error)) {
	ctx, p.stop = context.WithCancel(ctx)
	for i := range faults {
		p.Unfinished.Add(1)
		p.running.Go(func() {
			defer p.Unfinished.Add(-1)
			if err := p.playFault(ctx, &faults[i]); err != nil {
				fail(fmt.Errorf("fault %s: %w", faults[i].Do, err))
			}
		})
	}
}

// End cuts short those under way, and returns once all are undone.
func (p *Player) End() {
	p.stop()
	p.running.Wait()
}

// leaderLead is how long before its fault a leader is looked up, since that takes a while.
const leaderLead = 2 * time.Second

func (p *Player) playFault(ctx context.Context, fault *scenarios.Fault) error {
	var over <-chan struct{} // only repeats end with the load
	for at := fault.At; ; at, over = at+fault.Every, p.LoadOver {
		until := func(t time.Duration) bool {
			select {
			case <-time.After(t - p.Now()):
				return ctx.Err() == nil && !await.IsClosed(over)
			case <-over:
			case <-ctx.Done():
			}
			return false
		}
		b := &occurrence{Fault: fault, Targets: &p.Targets, node: fault.Node, end: await.Never}
		if fault.LeaderOf != "" && until(at-leaderLead) {
			var err error
			if b.node, err = p.Nodes.Leader(ctx, p.Prefix+fault.LeaderOf); err != nil && ctx.Err() == nil {
				return err
			}
		}
		if over != nil && at >= p.RepeatUntil || !until(at) {
			return nil
		}
		if err := p.strike(ctx, b); err != nil || fault.Every == 0 {
			return err
		}
		// Occurrences that fell due while this one was being undone are skipped.
		at += max(p.Now()-at, 0) / fault.Every * fault.Every
	}
}

// arm leaves a crash point to its services. It occurs only if and when a message reaches it.
func (p *Player) arm(b *occurrence) {
	onEach(b.Services, b, func(s Service, b *occurrence) func() {
		s.Arm(b.Fault, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			now := p.Now()
			p.occurrences = append(p.occurrences, &occurrence{Fault: b.Fault, Targets: b.Targets, at: now, end: now})
		})
		return func() {}
	})
}

func (p *Player) strike(ctx context.Context, b *occurrence) error {
	if b.Do == scenarios.CrashPoint {
		p.arm(b)
		return nil
	}
	if b.Do.OnBroker() || b.Do == scenarios.Exec {
		p.Silencing.Add(1)
		defer p.Silencing.Add(-1)
	}
	begin := sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		b.at, p.occurrences = p.Now(), append(p.occurrences, b)
	})
	// An alarm bites when the call that sets it is about to return; all else from the start of the call.
	if b.Do != scenarios.MemoryAlarm {
		begin()
	}
	injecting, cancel := context.WithTimeout(ctx, undoTimeout)
	defer cancel()
	undo, err := injectors[b.Do](injecting, b)
	begin()
	if ctx.Err() != nil {
		err = nil // it was cut short
	} else if err == nil {
		await.Sleep(ctx, b.For)
	}
	if undo != nil {
		undoing, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
		defer cancel()
		if undoErr := undo(undoing); undoErr != nil {
			err = errors.Join(err, fmt.Errorf("undoing it: %w", undoErr))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	b.end = p.Now()
	return err
}

// overlapping lists the occurrences that had not ended by since, as they stand.
func (p *Player) overlapping(since time.Duration) (spans []occurrenceSpan) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.occurrences {
		if b.end >= since {
			spans = append(spans, occurrenceSpan{b, b.at, b.end})
		}
	}
	return spans
}

// Disturbing tells whether a fault that ends connections is under way, or has just been.
func (p *Player) Disturbing() bool {
	return slices.ContainsFunc(p.overlapping(p.Now()-time.Second), func(span occurrenceSpan) bool {
		do := span.occurrence.Do
		return do.OnBroker() || slices.Contains([]scenarios.FaultKind{scenarios.ConnectionCut, scenarios.NetworkStall, scenarios.ChannelClose, scenarios.ConsumerPause, scenarios.Exec}, do)
	})
}

type occurrenceSpan struct {
	occurrence *occurrence
	at, end    time.Duration
}

// RecordWaits gives each occurrence the lateness of the waits that overlapped it.
func (p *Player) RecordWaits(waits []meter.Wait) {
	if len(waits) == 0 {
		return
	}
	for _, span := range p.overlapping(slices.MinFunc(waits, func(a, b meter.Wait) int { return cmp.Compare(a.Start, b.Start) }).Start) {
		for _, w := range waits {
			if w.Start <= span.end && w.Arrival >= span.at {
				span.occurrence.late.Record(w.Late())
			}
		}
	}
}

// Totals lists the occurrences so far.
func (p *Player) Totals(dist func(*result.Recorder) *result.Dist) (faults []result.Fault) {
	for _, span := range p.overlapping(math.MinInt64) {
		b := span.occurrence
		fault := result.Fault{Do: string(b.Do), Target: b.Group, At: meter.Seconds(span.at), Recovery: b.recovery, Late: dist(&b.late)}
		if b.Do.OnBroker() {
			fault.Target = fmt.Sprintf("node %d", b.node)
		}
		if span.end != await.Never {
			fault.End = new(meter.Seconds(span.end))
		}
		faults = append(faults, fault)
	}
	return faults
}
