package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"dlxbench/report"
	"dlxbench/scenarios"
)

func listCommand() *cli.Command {
	return &cli.Command{
		Name:  "list",
		Usage: "show the bundled scenarios",
		Description: `Examples:
  dlxbench list
  dlxbench run requeue-vs-dlx    run one by its name`,
		Action: list,
	}
}

func list(c *cli.Context) error {
	if err := operands(c, 0, 0); err != nil {
		return err
	}
	entries := scenarios.Bundled()
	width := 0
	for _, entry := range entries {
		width = max(width, len(entry.Name)+2)
	}
	var out strings.Builder
	for _, entry := range entries {
		description := strings.Join(strings.Fields(entry.Description), " ")
		out.WriteString(report.Wrap(description, fmt.Sprintf("%-*s", width, entry.Name), strings.Repeat(" ", width)))
	}
	return printText(c, out.String())
}
