package runner

import (
	"cmp"
	"errors"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

var (
	errCrash    = errors.New("the consumer crashed, as the scenario asks")
	requeueStep = scenarios.Step{Do: scenarios.Requeue}
	crashStep   = scenarios.Step{Do: scenarios.Crash}
)

// finishTime counts from the end of the attempt before, not from when its timer fired,
// so that a late timer does not slow the handler down.
func (c *consumer) finishTime(j *job) time.Duration {
	return max(j.readyAt, c.busyUntil, time.Duration(c.resumedAt.Load())) + cmp.Or(time.Duration(c.slowWork.Load()), c.Work)
}

func (c *consumer) canWork() bool {
	return c.jobs.size > 0 && c.run.mode() == working && c.pauses.Load() == 0
}

// work finishes every attempt that is over by now.
func (c *consumer) work(now time.Duration) error {
	for c.canWork() {
		finish := c.finishTime(c.jobs.first())
		if finish > now {
			break
		}
		if busy := finish - max(c.jobs.first().readyAt, c.busyUntil, time.Duration(c.unpausedAt.Load())); busy > 0 {
			c.worked.Add(int64(busy))
		}
		c.busyUntil = finish
		if err := c.attempt(c.jobs.first(), finish); err != nil {
			return err
		}
	}
	return nil
}

func (c *consumer) attempt(j *job, at time.Duration) error {
	number, luck := c.run.ledger.attempt(j.id, j.cell), j.luck()
	poison := luck.poison(&c.Fail)
	c.attempts.Add(1)
	raise(&c.maxAttempts, number)
	if j.holds == 0 {
		c.deliveries.Add(1)
		if poison {
			c.poisonDeliveries.Add(1)
		}
	}
	if number > 1 {
		c.retries.Add(1)
	}
	admitted := c.dependency.admits(at)
	if !admitted {
		c.overCapacity.Add(1)
		if number > 1 {
			c.retriesOverCapacity.Add(1)
		}
	}
	if admitted && c.outages.Load() == 0 && !luck.fails(&c.Fail, number) {
		c.traceSettlement(j, at, number, result.MoveAck)
		c.succeed(j, at)
		return nil
	}
	c.failures.Add(1)
	if poison {
		raise(&c.maxPoisonAttempts, number)
	}
	if luck.draw(0) < c.queue.poisonShare {
		j.cell.mark(failed | poisoned)
	} else {
		c.metTransient.Store(true)
		j.cell.mark(failed)
	}
	step := c.chooseStep(j, number)
	c.traceSettlement(j, at, number, result.Move(step.Do))
	return c.take(step, j, number)
}

func (c *consumer) traceSettlement(j *job, at time.Duration, attempt int64, move result.Move) {
	if t := c.run.tracer; t != nil {
		t.note(c.notes, event{at: at, name: "settle", id: j.id, fields: [3]string{`,"do":"`, string(move), `"`}, key: `,"attempt":`, count: attempt})
	}
}

func (c *consumer) succeed(j *job, at time.Duration) {
	switch before := c.run.settle(j.id, j.cell, processed); {
	case before.has(processed):
		if c.duplicates.Add(1); before.has(poisoned) {
			c.poisonDuplicates.Add(1)
		}
	case before.has(poisoned): // a copy of another queue's poison
	default:
		c.successes.Add(1)
		kind := latencyTiming
		if before.has(failed) {
			if kind = retriedTiming; c.OnFailure.Counter == scenarios.CountMemory {
				c.memory.take(j.id)
			}
		}
		if s := c.run.replayOf(j.id); s != nil {
			s.time(&s.latency, at-j.scheduled)
		} else {
			c.run.note(c.notes, kind, j.scheduled, at)
		}
	}
	if c.acks == nil {
		c.acks = c.run.flows.of(routing.Hop{Route: result.Route{From: c.Queue, Move: result.MoveAck}})
	}
	c.acks.count.Add(1)
	c.batch.settle(c.takeJob().tag, ack)
}

// chooseStep goes by what the application believes, and notes where the truth is ahead of it.
func (c *consumer) chooseStep(j *job, attempt int64) *scenarios.Step {
	steps := c.OnFailure.Steps
	if len(steps) == 1 {
		return &steps[0]
	}
	believed := counters[c.OnFailure.Counter](c, j)
	raise(&c.maxCounter, believed)
	for i := range steps[:len(steps)-1] {
		if believed -= int64(steps[i].Times); believed < 0 {
			if attempt == c.planned+1 {
				c.overrun.Add(1)
			}
			return &steps[i]
		}
	}
	return &steps[len(steps)-1]
}

func (c *consumer) take(step *scenarios.Step, first *job, attempt int64) error {
	f := c.exit(first, step)
	f.count.Add(1)
	switch step.Do {
	case scenarios.Hold:
		// The handler blocks, as an in-process retry does.
		first.holds++
		if c.worked.Add(int64(step.For)); c.outages.Load() == 0 {
			c.heldFor.Add(int64(step.For))
		}
		c.busyUntil += max(step.For, time.Microsecond)
		return nil
	case scenarios.Crash:
		return errors.Join(errCrash, c.flush())
	}
	j := c.takeJob()
	c.run.move(j.id, j.cell, f)
	switch step.Do {
	case scenarios.Drop:
		c.run.settle(j.id, j.cell, dropped)
		c.batch.settle(j.tag, ack)
	case scenarios.Reject:
		c.batch.reject(&j, f)
	case scenarios.Requeue:
		c.requeue(&j, f, step.WithReject)
	case scenarios.Republish:
		return c.republish(&j, step, f, attempt)
	}
	return nil
}

func (c *consumer) requeue(j *job, f *flow, withReject bool) {
	if len(f.Waits) > 0 && j.since.flow != nil {
		j.since.requeued = true // it keeps its first deadline
		c.run.stamps.put(j.id, j.since)
	}
	if withReject {
		c.batch.settle(j.tag, rejectRequeue)
	} else {
		c.batch.settle(j.tag, nackRequeue)
	}
}

type exit struct {
	step  *scenarios.Step
	label routing.Label
}

// exit is the flow on which a step sends this message.
func (c *consumer) exit(j *job, step *scenarios.Step) *flow {
	key := exit{step, c.run.label(&j.sighting, j.key, j.exchange, j.headers)}
	key.label.Expiring = j.expiring
	f := c.exits[key]
	if f == nil {
		f = c.run.flows.of(c.run.topology.Take(c.Queue, *step, key.label))
		c.exits[key] = f
		if c.Fail.Poison > 0 {
			endless, lostAt := c.run.topology.PoisonEnd(c.Consumer, key.label, c.run.brokerVersion)
			c.endless.CompareAndSwap(false, endless)
			c.queue.poisonLostAt.CompareAndSwap(nil, lostAt)
		}
	}
	return f
}
