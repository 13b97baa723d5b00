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
type injector func(context.Context, *blow) (undo func(context.Context) error, err error)

var injectors = map[scenarios.FaultKind]injector{
	scenarios.ConsumerCrash:    crashAndWait,
	scenarios.ConsumerPause:    onCrews(pauseConsumers),
	scenarios.ConsumerSlow:     onCrews(slowConsumers),
	scenarios.DependencyOutage: onCrews(failDependency),
	scenarios.ConnectionCut:    onNetworks(func(n *network, _ *blow) func() { return n.cut() }),
	scenarios.NetworkStall:     onNetworks(func(n *network, _ *blow) func() { return n.stall() }),
	scenarios.NetworkDelay:     onNetworks(func(n *network, b *blow) func() { return n.slow(b.Delay) }),
	scenarios.BrokerKill:       killNode,
	scenarios.BrokerRestart:    restartNode,
	scenarios.BrokerFreeze:     freezeNode,
	scenarios.MemoryAlarm:      raiseAlarm,
	scenarios.Exec:             runCommand,
}

// blow is one occurrence of a fault.
type blow struct {
	*scenarios.Fault
	run  *run
	node int

	// Guarded by chaos.mu.
	at, end time.Duration // end is never while it lasts

	// The run's own goroutine's.
	before   steadyState
	recovery *float64
	late     result.Recorder
}

// chaos plays a plan's faults.
type chaos struct {
	stop    context.CancelFunc
	running sync.WaitGroup
	// unfinished counts the faults that may still strike, and silencing those that may keep the broker from answering.
	unfinished, silencing atomic.Int64

	mu    sync.Mutex
	blows []*blow
}

func (r *run) startFaults(ctx context.Context) {
	ctx, r.chaos.stop = context.WithCancel(ctx)
	for i := range r.plan.Faults {
		r.chaos.unfinished.Add(1)
		r.chaos.running.Go(func() {
			defer r.chaos.unfinished.Add(-1)
			if err := r.playFault(ctx, &r.plan.Faults[i]); err != nil {
				r.fail(fmt.Errorf("fault %s: %w", r.plan.Faults[i].Do, err))
			}
		})
	}
}

// endFaults cuts short those under way, and returns once all are undone.
func (c *chaos) endFaults() {
	c.stop()
	c.running.Wait()
}

// leaderLead is how long before its fault a leader is looked up, since that takes a while.
const leaderLead = 2 * time.Second

func (r *run) playFault(ctx context.Context, fault *scenarios.Fault) error {
	var over <-chan struct{} // only repeats end with the load
	for at := fault.At; ; at, over = at+fault.Every, r.stopSending {
		until := func(t time.Duration) bool {
			select {
			case <-time.After(t - r.now()):
				return ctx.Err() == nil && !isClosed(over)
			case <-over:
			case <-ctx.Done():
			}
			return false
		}
		b := &blow{Fault: fault, run: r, node: fault.Node, end: never}
		if fault.LeaderOf != "" && until(at-leaderLead) {
			var err error
			if b.node, err = r.options.Nodes.Leader(ctx, r.names.queue(fault.LeaderOf)); err != nil && ctx.Err() == nil {
				return err
			}
		}
		if over != nil && !r.anyAtMax() && at >= r.plannedEnd || !until(at) {
			return nil
		}
		if err := b.strike(ctx); err != nil || fault.Every == 0 {
			return err
		}
		// Occurrences that fell due while this one was being undone are skipped.
		at += max(r.now()-at, 0) / fault.Every * fault.Every
	}
}

func (b *blow) strike(ctx context.Context) error {
	r, c := b.run, &b.run.chaos
	if b.Do.OnBroker() || b.Do == scenarios.Exec {
		c.silencing.Add(1)
		defer c.silencing.Add(-1)
	}
	begin := sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		b.at, c.blows = r.now(), append(c.blows, b)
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
	c.mu.Lock()
	defer c.mu.Unlock()
	b.end = r.now()
	return err
}

// overlapping lists the blows that had not ended by since, as they stand.
func (c *chaos) overlapping(since time.Duration) (spans []blowSpan) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.blows {
		if b.end >= since {
			spans = append(spans, blowSpan{b, b.at, b.end})
		}
	}
	return spans
}

type blowSpan struct {
	blow    *blow
	at, end time.Duration
}

// recordWaits gives each blow the lateness of the waits that overlapped it.
func (c *chaos) recordWaits(waits []waitTiming) {
	if len(waits) == 0 {
		return
	}
	for _, span := range c.overlapping(slices.MinFunc(waits, func(a, b waitTiming) int { return cmp.Compare(a.start, b.start) }).start) {
		for _, w := range waits {
			if w.start <= span.end && w.arrival >= span.at {
				span.blow.late.Record(w.late())
			}
		}
	}
}

func (c *chaos) totals(dist func(*result.Recorder) *result.Dist) (faults []result.Fault) {
	for _, span := range c.overlapping(math.MinInt64) {
		b := span.blow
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
