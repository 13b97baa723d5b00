package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/broker"
	"dlxbench/report"
	"dlxbench/runner"
)

func cleanCommand() *cli.Command {
	return &cli.Command{
		Name:  "clean",
		Usage: "remove what a killed run left on a broker",
		Description: `Each run records its queues and exchanges on this machine before it declares them.
clean removes those of runs that are no longer alive, and nothing else. Give the
URL that the run had, since its password was not stored. The run of a service has a
vhost of its own, and removing that needs --management too.

Examples:
  dlxbench clean --dry-run
  DLXBENCH_URL=amqp://USER:PASSWORD@HOST/VHOST dlxbench clean`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "url", Usage: "the broker's AMQP `URL` (default: $" + urlVariable + ")"},
			managementURLFlag(),
			&cli.BoolFlag{Name: "dry-run", Usage: "list what would be removed", DisableDefaultText: true},
		},
		Action: clean,
	}
}

// journal is in the user's cache or, where there is no home, the temporary folder.
func journal() runner.Journal {
	if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(cache, "dlxbench"), 0o700) == nil {
		return runner.Journal(filepath.Join(cache, "dlxbench", "runs"))
	}
	return runner.Journal(filepath.Join(os.TempDir(), fmt.Sprintf("dlxbench-runs-%d", os.Getuid())))
}

func clean(c *cli.Context) error {
	if err := operands(c, 0, 0); err != nil {
		return err
	}
	endpoints, err := givenEndpoints(c)
	if err != nil {
		return err
	}
	management, err := givenManagement(c, endpoints)
	if err != nil {
		return err
	}
	if !c.Bool("dry-run") {
		broker.RemoveAbandoned()
	}
	entries, err := journal().Abandoned()
	var out strings.Builder
	for _, entry := range entries {
		defer entry.Release()
		run := fmt.Sprintf("run %s of %s on %s", entry.RunID, entry.Started.Local().Format("2006-01-02 15:04"), strings.Join(entry.Brokers, ", "))
		var lines []string
		switch on := entry.On(endpoints); {
		case c.Bool("dry-run") && (len(on) > 0 || len(endpoints) == 0):
			lines = append(lines, "would remove "+run+":")
			if entry.VHost != "" {
				lines = append(lines, "  vhost "+entry.VHost)
			}
			for _, name := range entry.Queues {
				lines = append(lines, "  queue "+name)
			}
			for _, name := range entry.Exchanges {
				lines = append(lines, "  exchange "+name)
			}
		case entry.VHost != "" && (len(on) == 0 || management == nil):
			lines = append(lines, "left "+run+"; give its --url and --management to remove vhost "+entry.VHost)
		case len(on) == 0:
			lines = append(lines, "left "+run+"; give its --url to remove it")
		default:
			if failed := entry.Remove(on, management); failed != nil {
				err = errors.Join(err, failed)
				continue
			}
			removed := fmt.Sprintf("%d queues, %d exchanges", len(entry.Queues), len(entry.Exchanges))
			if entry.VHost != "" {
				removed = "vhost " + entry.VHost
			}
			lines = append(lines, "removed "+run+": "+removed)
		}
		for _, line := range lines {
			out.WriteString(report.Plain(line) + "\n")
		}
	}
	if len(entries) == 0 && err == nil {
		out.WriteString("nothing to clean\n")
	}
	_, printErr := io.WriteString(c.App.Writer, out.String())
	return failure(errors.Join(err, printErr))
}
