package fault

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
)

func runCommand(ctx context.Context, b *occurrence) (func(context.Context) error, error) {
	if len(b.Undo) == 0 {
		return nil, b.command(ctx, b.Command)
	}
	var once sync.Once
	undo := func(ctx context.Context) (err error) {
		once.Do(func() { err = b.command(ctx, b.Undo) })
		return err
	}
	if b.BeforeLeaving != nil {
		b.BeforeLeaving(func() error {
			ctx, cancel := context.WithTimeout(context.Background(), undoTimeout)
			defer cancel()
			return undo(ctx)
		})
	}
	return undo, b.command(ctx, b.Command)
}

// command runs a user's program. Its arguments and output may hold a password, so neither is shown.
func (t *Targets) command(ctx context.Context, arguments []string) error {
	cmd := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	cmd.Env = append(os.Environ(), "DLXBENCH_PREFIX="+t.Prefix)
	detach(cmd)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%q: %w; run it by hand to see why", arguments[0], err)
	}
	return nil
}
