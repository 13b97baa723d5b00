package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/broker"
)

func brokerCommand(shutdown *shutdown) *cli.Command {
	return &cli.Command{
		Name:  "broker",
		Usage: "keep a throwaway RabbitMQ up in the foreground and print its URL",
		Description: `Saves the broker's start-up on each of many runs. Ctrl-C stops it and removes
its data.

Examples:
  dlxbench broker > broker.url                          in one terminal
  dlxbench run orders.yaml --url "$(cat broker.url)"    in another`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: versionFlag, Usage: "start RabbitMQ `V` (default: the installed one, else " + broker.DefaultVersion + ")"},
			&cli.IntFlag{Name: nodesFlag, Value: 1, Usage: "start a cluster of `N` nodes, and print a URL for each"},
			&cli.BoolFlag{Name: managementFlag, Usage: "serve the management API too, which services need, and print its URL last", DisableDefaultText: true},
		},
		Action: func(c *cli.Context) error {
			if err := operands(c, 0, 0); err != nil {
				return err
			}
			versions, err := brokerVersions(c)
			if err != nil {
				return err
			}
			if len(versions) > 1 {
				return fmt.Errorf("--%s: broker starts one version; give one", versionFlag)
			}
			nodes, err := throwawayNodes(c, 1)
			if err != nil {
				return err
			}
			cluster, err := startThrowaway(c.Context, shutdown, broker.Options{Version: versions[0], Nodes: nodes, Management: c.Bool(managementFlag)})
			if err != nil {
				return err
			}
			defer stopThrowaway(cluster)
			urls := cluster.URLs()
			if c.Bool(managementFlag) {
				urls = append(urls, cluster.ManagementURLs()[0])
			}
			if _, err := fmt.Fprintln(c.App.Writer, strings.Join(urls, "\n")); err != nil {
				return failure(err)
			}
			say("the broker is up; Ctrl-C stops it")
			<-c.Done()
			return exitError{code: exitInterrupted}
		},
	}
}
