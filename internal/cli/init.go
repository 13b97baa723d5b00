package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/urfave/cli/v2"

	"dlxbench/scenarios"
)

const (
	starterScenario = "requeue-vs-dlx"
	serviceStarter  = "service"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "copy a bundled scenario to NAME.yaml to edit",
		ArgsUsage: "[NAME]",
		Description: `NAME is one that dlxbench list shows, or service for a scenario that tests your own service.
An existing file is never overwritten.

Examples:
  dlxbench init                       writes ` + starterScenario + `.yaml
  dlxbench run ` + starterScenario + `.yaml    runs the copy
  dlxbench init service               writes service.yaml`,
		Action: initScenario,
	}
}

func initScenario(c *cli.Context) error {
	if err := operands(c, 0, 1); err != nil {
		return err
	}
	name := cmp.Or(c.Args().First(), starterScenario)
	source, runFlags, err := starter(name)
	if err != nil {
		return err
	}
	path := name + ".yaml"
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; move it away to get a fresh copy", path)
	}
	if err != nil {
		return failure(err)
	}
	_, err = file.Write(source)
	if err := cmp.Or(err, file.Close()); err != nil {
		return failure(errors.Join(err, os.Remove(path)))
	}
	_, err = fmt.Fprintf(c.App.Writer, "wrote %s; edit it, then: dlxbench run %s%s\n", path, path, runFlags)
	return failure(err)
}

// starter is the text that init writes, and the flags that running it needs.
func starter(name string) (source []byte, runFlags string, err error) {
	if name == serviceStarter {
		return []byte(scenarios.ServiceStarter), " --" + allowExecFlag, nil
	}
	if source, err = scenarios.Source(name); err != nil {
		return nil, "", fmt.Errorf("%w (dlxbench init %s is for your own service)", err, serviceStarter)
	}
	return source, "", nil
}
