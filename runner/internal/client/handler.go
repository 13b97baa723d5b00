package client

import (
	"errors"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/scenarios"
)

var errCrash = errors.New("the consumer crashed, as the scenario asks")

// finishTime counts from the end of the attempt before, not from when its timer fired,
// so that a late timer does not slow the handler down.
func (c *consumer) finishTime(j *job) time.Duration {
	return max(j.readyAt, c.busyUntil, time.Duration(c.resumedAt.Load())) + c.workOn(j)
}

// workOn is how long the job's next attempt takes.
func (c *consumer) workOn(j *job) time.Duration {
	work, spread := retry.WorkOf(c.Consumer, c.slowest.Load())
	if spread.IsSet() {
		return j.Draws().Work(spread, c.report.Attempts(&j.Message)+1)
	}
	return work
}

func (c *consumer) canWork() bool {
	return c.jobs.Size > 0 && c.control.mode() == working && c.pauses.Load() == 0
}

// work finishes every attempt that is over by now.
func (c *consumer) work(now time.Duration) error {
	for c.canWork() {
		finish := c.finishTime(c.jobs.First())
		if finish > now {
			break
		}
		if busy := finish - max(c.jobs.First().readyAt, c.busyUntil, time.Duration(c.unpausedAt.Load())); busy > 0 {
			c.Worked.Add(int64(busy))
		}
		c.busyUntil = finish
		if err := c.attempt(c.jobs.First(), finish); err != nil {
			return err
		}
	}
	return nil
}

func (c *consumer) attempt(j *job, at time.Duration) error {
	number, admitted := c.report.Attempted(&j.Message), c.dependency.Admits(at)
	if admitted && c.outages.Load() == 0 && !j.Draws().Fails(&c.Fail, number) {
		if retried := c.report.Done(&j.Message, at); retried {
			c.rule.Succeeded(uint64(j.ID))
		}
		c.batch.settle(c.takeJob().tag, ack)
		return nil
	}
	var evidence retry.Evidence
	if c.rule.Counts() || c.republishes {
		evidence = evidenceIn(j.headers, c.spec.Name)
		evidence.Holds, evidence.Redelivered = j.holds, j.redelivered
	}
	choice := c.rule.Choose(uint64(j.ID), &evidence)
	c.report.Failed(&j.Message, !admitted)
	c.report.Chose(&j.Message, at, choice)
	return c.take(choice.Step, j, evidence.NextHeader())
}

func (c *consumer) take(step *scenarios.Step, first *job, count int64) error {
	next := c.report.Settled(&first.Message, step)
	switch step.Do {
	case scenarios.Hold:
		// The handler blocks, as an in-process retry does.
		first.holds++
		c.busyUntil += max(step.For, time.Microsecond)
		c.Held(step.For, c.busyUntil-first.readyAt, c.outages.Load() > 0)
		return nil
	case scenarios.Crash:
		return errors.Join(errCrash, c.flush())
	}
	if step.Do != scenarios.Republish && next.Waits() {
		c.batch.waits = append(c.batch.waits, next)
	}
	switch j := c.takeJob(); {
	case step.Do == scenarios.Republish:
		return c.republish(&j, step, next, count)
	case step.Do == scenarios.Reject:
		c.batch.settle(j.tag, discard)
	case step.Do == scenarios.Drop:
		c.batch.settle(j.tag, ack)
	case step.WithReject:
		c.batch.settle(j.tag, rejectRequeue)
	default:
		c.batch.settle(j.tag, nackRequeue)
	}
	return nil
}
