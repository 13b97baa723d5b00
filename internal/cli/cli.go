// Package cli owns the command line: flags in, exit code out. It joins scenarios, broker,
// runner and report, and is the one place that handles signals.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/play"
)

// Version is set by the linker for a release; other builds report what Go recorded.
var Version string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && Version == "" {
		return cmp.Or(info.Main.Version, "unknown")
	}
	return cmp.Or(Version, "unknown")
}

// Main runs the command that args name, and returns the process's exit code.
func Main(args []string) int {
	ctx, shutdown := watchSignals(context.Background())
	defer shutdown.close()

	app := newApp(shutdown)
	ordered, err := flagsFirst(app, args)
	if err == nil {
		err = app.RunContext(ctx, ordered)
	}
	if err != nil && err.Error() != "" {
		say("dlxbench: %s", withoutPasswords(err.Error(), args))
	}
	return exitCode(err)
}

func newApp(shutdown *shutdown) *cli.App {
	app := &cli.App{
		Name:    "dlxbench",
		Usage:   "measure what RabbitMQ's retries, dead letters and poison messages cost",
		Version: version(),
		Description: `Examples:
  dlxbench run requeue-vs-dlx    compare four strategies on a throwaway broker
  dlxbench init                  copy that scenario out to edit

Exit codes: 0 every run passed, or failed as expected; 1 one did not;
2 bad input; 3 the broker or the machine failed; 130 interrupted.`,
		Commands:                  []*cli.Command{runCommand(shutdown), auditCommand(shutdown), checkCommand(), tuneCommand(shutdown), capacityCommand(shutdown), compareCommand(), mergeCommand(), reportCommand(), importCommand(), listCommand(), initCommand(), brokerCommand(shutdown), cleanCommand(), schemaCommand(), completionCommand(), candidatesCommand()},
		Action:                    noCommand,
		DisableSliceFlagSeparator: true,                         // values of --set hold commas
		ExitErrHandler:            func(*cli.Context, error) {}, // Main picks the code
		OnUsageError:              usageError,
		Writer:                    os.Stdout,
		ErrWriter:                 os.Stderr,
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true // "help" may be the name of a file
	}
	return app
}

func noCommand(c *cli.Context) error {
	if c.Args().Present() {
		return fmt.Errorf("unknown command %q; see dlxbench --help", c.Args().First())
	}
	return cli.ShowAppHelp(c)
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
}

// The exit codes.
const (
	exitPass        = 0
	exitNotPassed   = 1
	exitBadInput    = 2
	exitFailure     = 3
	exitInterrupted = 130
)

// exitError carries an exit code. An error without one is bad input.
type exitError struct {
	code    int
	message string // "" when the output has already said it
}

func (e exitError) Error() string { return e.message }

var errNotPassed = exitError{code: exitNotPassed}

// failure marks an error, if there is one, as the broker's or the machine's, unless it is an interruption.
func failure(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, play.ErrInterrupted) {
		return exitError{exitInterrupted, err.Error()}
	}
	return exitError{exitFailure, err.Error()}
}

func exitCode(err error) int {
	if err == nil {
		return exitPass
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitBadInput
}
