package runner

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"

	"dlxbench/scenarios"
)

func runCommand(ctx context.Context, b *blow) (func(context.Context) error, error) {
	if len(b.Undo) == 0 {
		return nil, b.run.command(ctx, b.Command)
	}
	var once sync.Once
	undo := func(ctx context.Context) (err error) {
		once.Do(func() { err = b.run.command(ctx, b.Undo) })
		return err
	}
	if b.run.options.BeforeLeaving != nil {
		b.run.options.BeforeLeaving(func() error {
			ctx, cancel := context.WithTimeout(context.Background(), undoTimeout)
			defer cancel()
			return undo(ctx)
		})
	}
	return undo, b.run.command(ctx, b.Command)
}

// command runs a user's program. Its arguments and output may hold a password, so neither is shown.
func (r *run) command(ctx context.Context, arguments []string) error {
	cmd := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	cmd.Env = append(os.Environ(), "DLXBENCH_PREFIX="+r.names.prefix)
	detach(cmd)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%q: %w; run it by hand to see why", arguments[0], err)
	}
	return nil
}

// withoutArguments is the plan as a result may store it.
func withoutArguments(plan *scenarios.Plan) *scenarios.Plan {
	stored := *plan
	stored.Faults = slices.Clone(plan.Faults)
	for i := range stored.Faults {
		for _, command := range []*[]string{&stored.Faults[i].Command, &stored.Faults[i].Undo} {
			if len(*command) > 1 {
				*command = []string{(*command)[0], "(arguments are not stored)"}
			}
		}
	}
	return &stored
}
