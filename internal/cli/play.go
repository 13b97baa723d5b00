package cli

import (
	"context"
	"errors"

	"dlxbench/result"
	"dlxbench/runner"
)

// player plays turns against one broker, and records each run as it ends.
type player struct {
	target  target
	session *session
}

// play returns the judged run, or nil if load never started. If hopeless is set and gives
// a reason, the run is stopped early with it, which is no error.
func (p player) play(ctx context.Context, t turn, hopeless func(result.Progress) string) (*result.Run, error) {
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	s := p.session
	defer s.shutdown.scope()() // a run that has returned has undone its faults
	playing, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	played := s.record.begin(t)
	show := follow(t, played, s.record.total)
	options := runner.Options{
		Endpoints: p.target.endpoints,
		StartAt:   t.startAt,
		Nodes:     p.target.throwaway,
		BeforeLeaving: func(step func() error) {
			s.shutdown.beforeLeaving(func() {
				if err := step(); err != nil {
					say("dlxbench: undoing a fault: %v", err)
				}
			})
		},
		Observe: func(progress result.Progress) {
			s.record.observe(progress)
			show(progress)
			if s.metrics != nil {
				s.metrics.Observe(t.heading.Variant, progress)
			}
			if hopeless != nil {
				if reason := hopeless(progress); reason != "" {
					giveUp(errors.New(reason))
				}
			}
		},
	}
	if p.target.throwaway == nil {
		options.Journal = journal()
	}
	if s.trace != nil {
		options.Trace = &runner.Trace{Writer: s.trace, Run: played}
	}
	run, err := runner.Run(playing, t.plan, options)
	if run != nil {
		if ctx.Err() == nil && err == nil && playing.Err() != nil {
			run.Stopped = context.Cause(playing).Error()
		}
		run.Broker.Nodes = p.target.nodes
		if err := s.record.add(run); err != nil {
			return run, failure(err)
		}
		showFinished(run)
	}
	switch {
	case ctx.Err() == nil:
		return run, failure(err)
	case err != nil && !errors.Is(err, context.Canceled):
		return run, exitError{exitInterrupted, "interrupted; " + err.Error()}
	default:
		return run, errInterrupted
	}
}
