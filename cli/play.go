package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"dlxbench/report"
	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

// player plays plans against one broker, and records each run as it ends.
type player struct {
	target
	record *record
}

// playAll plays the plans in turn, until one is interrupted or the broker fails.
func (p player) playAll(ctx context.Context, plans []*scenarios.Plan) error {
	for _, plan := range plans {
		p.record.expect(plan.Variant)
	}
	for i, plan := range plans {
		label := cmp.Or(plan.Variant, plan.Name)
		if len(plans) > 1 {
			label = fmt.Sprintf("[%d/%d] %s", i+1, len(plans), label)
		}
		run, err := p.play(ctx, plan, report.NewProgressLines(os.Stderr, label).Observe)
		if err == nil {
			continue
		}
		if run != nil {
			sayNotPlayed(plans[i+1:])
		} else if i > 0 {
			sayNotPlayed(plans[i:])
		}
		return err
	}
	return nil
}

// play returns the judged run, or nil if load never started.
func (p player) play(ctx context.Context, plan *scenarios.Plan, show func(result.Progress)) (*result.Run, error) {
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	run, err := runner.Run(ctx, plan, runner.Options{
		Endpoints: p.endpoints,
		Observe: func(progress result.Progress) {
			p.record.observe(progress)
			show(progress)
		},
	})
	if run != nil {
		run.Broker.Nodes = p.nodes
		if err := p.record.add(run); err != nil {
			return run, failure(err)
		}
	}
	switch {
	case ctx.Err() == nil:
		return run, failure(err)
	case run != nil && err != nil:
		return run, exitError{exitInterrupted, "interrupted; " + err.Error()}
	default:
		return run, errInterrupted
	}
}

func sayNotPlayed(plans []*scenarios.Plan) {
	var names []string
	for _, plan := range plans {
		names = append(names, plan.Variant)
	}
	if len(names) > 0 {
		say("not played: %s", strings.Join(names, ", "))
	}
}
