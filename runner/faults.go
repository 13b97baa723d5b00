package runner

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
	"dlxbench/scenarios"
)

// undoTimeout bounds each step that is left to a broker or a user's command.
const undoTimeout = 2 * time.Minute

// injector breaks one thing and returns how to mend it. An undo that comes with an error is still run.
type injector func(context.Context, *occurrence) (undo func(context.Context) error, err error)

var injectors = map[scenarios.FaultKind]injector{
	scenarios.ConsumerCrash:    crashConsumers,
	scenarios.ConsumerPause:    onConsumers(func(c consumers, _ *occurrence) func() { return c.Pause() }),
	scenarios.ConsumerSlow:     onConsumers(func(c consumers, b *occurrence) func() { return c.Slow(b.Work) }),
	scenarios.DependencyOutage: onConsumers(func(c consumers, _ *occurrence) func() { return c.FailDependency() }),
	scenarios.ConnectionCut:    onNetworks(func(n *network, _ *occurrence) func() { return n.cut() }),
	scenarios.NetworkStall:     onNetworks(func(n *network, _ *occurrence) func() { return n.stall() }),
	scenarios.NetworkDelay:     onNetworks(func(n *network, b *occurrence) func() { return n.slow(b.Delay) }),
	scenarios.BrokerKill:       killNode,
	scenarios.BrokerRestart:    restartNode,
	scenarios.BrokerFreeze:     freezeNode,
	scenarios.MemoryAlarm:      raiseAlarm,
	scenarios.Exec:             runCommand,
}

// targets are what faults act on.
type targets struct {
	consumers map[string]consumers // by group
	networks  map[string]*network  // likewise
	nodes     Nodes
	prefix    string // of the run's queues on the broker
	// beforeLeaving, if set, is given a step that must run even if the process leaves at once.
	beforeLeaving func(step func() error)
}

// occurrence is one strike of a fault.
type occurrence struct {
	*scenarios.Fault
	*targets
	node int

	// Guarded by player.mu.
	at, end time.Duration // end is never while it lasts

	// The run's own goroutine's.
	before   steadyState
	recovery *float64
	late     result.Recorder
}

// player plays a plan's faults.
type player struct {
	targets
	now      func() time.Duration
	loadOver <-chan struct{}
	// repeatUntil is when the load is due to end, and repeats with it.
	repeatUntil time.Duration

	stop    context.CancelFunc
	running sync.WaitGroup
	// unfinished counts the faults that may still strike, and silencing those that may keep the broker from answering.
	unfinished, silencing atomic.Int64

	mu          sync.Mutex
	occurrences []*occurrence
	recovery    recovery
}

// startFaults plays each in its own time, and passes its error to fail.
func (p *player) startFaults(ctx context.Context, faults []scenarios.Fault, fail func(error)) {
	ctx, p.stop = context.WithCancel(ctx)
	for i := range faults {
		p.unfinished.Add(1)
		p.running.Go(func() {
			defer p.unfinished.Add(-1)
			if err := p.playFault(ctx, &faults[i]); err != nil {
				fail(fmt.Errorf("fault %s: %w", faults[i].Do, err))
			}
		})
	}
}

// endFaults cuts short those under way, and returns once all are undone.
func (p *player) endFaults() {
	p.stop()
	p.running.Wait()
}

// leaderLead is how long before its fault a leader is looked up, since that takes a while.
const leaderLead = 2 * time.Second

func (p *player) playFault(ctx context.Context, fault *scenarios.Fault) error {
	var over <-chan struct{} // only repeats end with the load
	for at := fault.At; ; at, over = at+fault.Every, p.loadOver {
		until := func(t time.Duration) bool {
			select {
			case <-time.After(t - p.now()):
				return ctx.Err() == nil && !isClosed(over)
			case <-over:
			case <-ctx.Done():
			}
			return false
		}
		b := &occurrence{Fault: fault, targets: &p.targets, node: fault.Node, end: never}
		if fault.LeaderOf != "" && until(at-leaderLead) {
			var err error
			if b.node, err = p.nodes.Leader(ctx, p.prefix+fault.LeaderOf); err != nil && ctx.Err() == nil {
				return err
			}
		}
		if over != nil && at >= p.repeatUntil || !until(at) {
			return nil
		}
		if err := p.strike(ctx, b); err != nil || fault.Every == 0 {
			return err
		}
		// Occurrences that fell due while this one was being undone are skipped.
		at += max(p.now()-at, 0) / fault.Every * fault.Every
	}
}

func (p *player) strike(ctx context.Context, b *occurrence) error {
	if b.Do.OnBroker() || b.Do == scenarios.Exec {
		p.silencing.Add(1)
		defer p.silencing.Add(-1)
	}
	begin := sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		b.at, p.occurrences = p.now(), append(p.occurrences, b)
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
		sleep(ctx, b.For)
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
	b.end = p.now()
	return err
}

// overlapping lists the occurrences that had not ended by since, as they stand.
func (p *player) overlapping(since time.Duration) (spans []occurrenceSpan) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.occurrences {
		if b.end >= since {
			spans = append(spans, occurrenceSpan{b, b.at, b.end})
		}
	}
	return spans
}

type occurrenceSpan struct {
	occurrence *occurrence
	at, end    time.Duration
}

// recordWaits gives each occurrence the lateness of the waits that overlapped it.
func (p *player) recordWaits(waits []waitTiming) {
	if len(waits) == 0 {
		return
	}
	for _, span := range p.overlapping(slices.MinFunc(waits, func(a, b waitTiming) int { return cmp.Compare(a.start, b.start) }).start) {
		for _, w := range waits {
			if w.start <= span.end && w.arrival >= span.at {
				span.occurrence.late.Record(w.late())
			}
		}
	}
}

func (p *player) totals(dist func(*result.Recorder) *result.Dist) (faults []result.Fault) {
	for _, span := range p.overlapping(math.MinInt64) {
		b := span.occurrence
		fault := result.Fault{Do: string(b.Do), Target: b.Group, At: seconds(span.at), Recovery: b.recovery, Late: dist(&b.late)}
		if b.Do.OnBroker() {
			fault.Target = fmt.Sprintf("node %d", b.node)
		}
		if span.end != never {
			fault.End = new(seconds(span.end))
		}
		faults = append(faults, fault)
	}
	return faults
}
