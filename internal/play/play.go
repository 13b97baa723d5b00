// Package play plays a list of runs against a broker, and keeps their result and its page up to date
// in a folder that it claims. It leaves one run to package runner, and flags, signals, the terminal
// and the starting of brokers to its Host.
package play

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"dlxbench/report"
	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

// ErrInterrupted is, or is wrapped by, the error of a turn whose context ended.
var ErrInterrupted = errors.New("interrupted")

// Host is the program around a Player.
type Host interface {
	// Follow returns what shows a turn, given how many began before it. finish takes the judged run, or nil if none is kept.
	Follow(t Turn, begun int) (show func(result.Progress), finish func(*result.Run))
	// Guard runs the steps that it is given if the process has to leave at once, until end is called.
	Guard() (beforeLeaving func(step func() error), end func())
}

// Player plays turns against one broker, and records each run as it ends.
type Player struct {
	Options runner.Options // the broker; the rest is set for each turn
	Nodes   *int           // known only for a throwaway broker
	Trace   io.Writer      // nil for none
	Record  *Record
	Host    Host
}

// ErrWithdrawn is a cause with which to end a turn's context. It leaves the run out of the record.
var ErrWithdrawn = errors.New("withdrawn")

// Play returns the judged run, or nil if load never started. If hopeless is set and gives a reason, the run
// is stopped early with it, which is no error. Turns that are marked as side by side may be played at once.
func (p Player) Play(ctx context.Context, t Turn, hopeless func(result.Progress) string) (run *result.Run, err error) {
	if ctx.Err() != nil {
		return nil, ErrInterrupted
	}
	beforeLeaving, end := p.Host.Guard()
	defer end() // a run that has returned has undone its faults
	playing, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	played := p.Record.begin()
	defer p.Record.forget(played)
	show, finish := p.Host.Follow(t, played)
	defer func() { finish(run) }()
	options := p.Options
	options.StartAt, options.BeforeLeaving = t.StartAt, beforeLeaving
	options.Observe = func(progress result.Progress) {
		p.Record.observe(played, t, progress)
		show(progress)
		if hopeless != nil {
			if reason := hopeless(progress); reason != "" {
				giveUp(errors.New(reason))
			}
		}
	}
	options.ServiceOutput = func(service string) (io.WriteCloser, string, error) {
		name := fmt.Sprintf("%d-%s.log", played+1, unsafeInName.ReplaceAllString(service, "-"))
		file, err := os.OpenFile(filepath.Join(filepath.Dir(p.Record.Path), name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		return file, name, err
	}
	if p.Trace != nil {
		options.Trace = &runner.Trace{Writer: p.Trace, Run: played}
	}
	run, err = runner.Run(playing, t.Plan, options)
	if errors.Is(context.Cause(ctx), ErrWithdrawn) && (err == nil || errors.Is(err, context.Canceled)) {
		return nil, ErrWithdrawn
	}
	if run != nil {
		if ctx.Err() == nil && err == nil && playing.Err() != nil {
			run.Stopped = context.Cause(playing).Error()
		}
		run.Broker.Nodes = p.Nodes
		if err := p.Record.Change(func(outcome *result.Result) { p.Record.finish(outcome, played, t, run) }); err != nil {
			return run, err
		}
	}
	switch {
	case ctx.Err() == nil:
		return run, err
	case err != nil && !errors.Is(err, context.Canceled):
		return run, fmt.Errorf("%w; %w", ErrInterrupted, err)
	default:
		return run, ErrInterrupted
	}
}

// Turn is one run to play.
type Turn struct {
	Plan    *scenarios.Plan
	Label   string
	StartAt time.Time   // zero for at once
	Heading *result.Run // what is known of the run beforehand
}

// Interleave labels the repeats of a round, a list for each broker version. Each round is whole
// before the next, so that a machine which drifts does not favour one variant.
func Interleave(round []Turn, repeats int, versions []string) [][]Turn {
	turns := make([][]Turn, len(versions))
	var headings []*result.Run
	for v, version := range versions {
		for n := range repeats {
			for _, t := range round {
				t.Heading = new(*t.Heading)
				t.Heading.Broker.Version = version
				if repeats > 1 {
					t.Heading.Repeat = n + 1
				}
				turns[v], headings = append(turns[v], t), append(headings, t.Heading)
			}
		}
	}
	labels := report.Label(headings)
	for _, list := range turns {
		for i := range list {
			list[i].Label = labels[list[i].Heading]
		}
	}
	return turns
}
