package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/definitions"
	"dlxbench/internal/importer"
	"dlxbench/internal/notation"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "print a scenario for queues of a broker's definitions export",
		ArgsUsage: "definitions.json [--queue Q]...",
		Description: `The scenario has the queues and everything that their failures can reach, with policies
folded in; with no --queue, a whole virtual host. The file may also be a Kubernetes manifest
or Helm values. Users, password hashes and shovel or federation URLs are never printed.

Examples:
  rabbitmqctl export_definitions definitions.json
  dlxbench import definitions.json --queue orders > orders.yaml
  dlxbench import definitions.json --vhost shop > shop.yaml
  dlxbench run orders.yaml`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "queue", Usage: "a queue `Q` whose consumers fail; repeat it for several"},
			&cli.StringFlag{Name: "vhost", Usage: "the vhost `V`, if several fit"},
		},
		Action: importQueue,
	}
}

func importQueue(c *cli.Context) error {
	if err := operands(c, 1, 1); err != nil {
		return err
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
	scenario, err := importer.Import(vhosts, c.String("vhost"), c.StringSlice("queue")...)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return printText(c, scenario)
}

func readExport(path string) ([]byte, error) {
	return notation.ReadFile(path, definitions.MaxBytes, "a definitions export")
}
