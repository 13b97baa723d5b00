package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"dlxbench/scenarios"
)

func schemaCommand() *cli.Command {
	return &cli.Command{
		Name:  "schema",
		Usage: "print the JSON Schema of scenarios, for an editor",
		Description: `An editor with the YAML language server then completes and checks a scenario
that starts with the line
  # yaml-language-server: $schema=dlxbench.schema.json

Examples:
  dlxbench schema > dlxbench.schema.json`,
		Action: printSchema,
	}
}

func printSchema(c *cli.Context) error {
	if err := operands(c, 0, 0); err != nil {
		return err
	}
	schema, err := scenarios.Schema()
	if err == nil {
		_, err = fmt.Fprintf(c.App.Writer, "%s\n", schema)
	}
	return failure(err)
}
