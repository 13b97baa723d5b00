package cli

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/definitions"
	"dlxbench/internal/importer"
	"dlxbench/internal/notation"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "print a scenario for one queue of a broker's definitions export",
		ArgsUsage: "definitions.json --queue Q",
		Description: `The scenario has the queue and everything that its failures can reach, with policies
folded in. Users, password hashes and shovel or federation URLs are never printed.

Examples:
  rabbitmqctl export_definitions definitions.json
  dlxbench import definitions.json --queue orders > orders.yaml
  dlxbench run orders.yaml`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "queue", Usage: "the queue `Q` whose consumers fail"},
			&cli.StringFlag{Name: "vhost", Usage: "its vhost `V`, if several have a queue of that name"},
		},
		Action: importQueue,
	}
}

func importQueue(c *cli.Context) error {
	if err := operands(c, 1, 1); err != nil {
		return err
	}
	if c.String("queue") == "" {
		return errors.New("missing --queue; name the queue whose consumers fail, as in --queue orders")
	}
	path := c.Args().First()
	data, err := readExport(path)
	if err != nil {
		return err
	}
	vhosts, err := definitions.Read(path, data)
	if err != nil {
		return err
	}
	scenario, err := importer.Import(vhosts, c.String("vhost"), c.String("queue"))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return printText(c, scenario)
}

func readExport(path string) ([]byte, error) {
	return notation.ReadFile(path, definitions.MaxBytes, "a definitions export")
}
