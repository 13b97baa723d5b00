package cli

import (
	"context"

	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

// player plays plans against one broker, and records each run as it ends.
type player struct {
	target
	record   *record
	shutdown *shutdown
}

// playAll plays the turns in order, until one is interrupted or the broker fails.
func (p player) playAll(ctx context.Context, turns []turn) error {
	for _, t := range turns {
		played, total := p.record.count()
		if err := p.play(ctx, t.plan, follow(t, played, total)); err != nil {
			return err
		}
	}
	return nil
}

// play records the run, unless load never started.
func (p player) play(ctx context.Context, plan *scenarios.Plan, show func(result.Progress)) error {
	if ctx.Err() != nil {
		return errInterrupted
	}
	defer p.shutdown.scope()() // a run that has returned has undone its faults
	run, err := runner.Run(ctx, plan, runner.Options{
		Endpoints:     p.endpoints,
		Nodes:         p.throwaway,
		BeforeLeaving: p.shutdown.beforeLeaving,
		Observe: func(progress result.Progress) {
			p.record.observe(progress)
			show(progress)
		},
	})
	if run != nil {
		run.Broker.Nodes = p.nodes
		if err := p.record.add(run); err != nil {
			return failure(err)
		}
		showFinished(run)
	}
	switch {
	case ctx.Err() == nil:
		return failure(err)
	case run != nil && err != nil:
		return exitError{exitInterrupted, "interrupted; " + err.Error()}
	default:
		return errInterrupted
	}
}
