package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/broker"
)

const (
	nodesFlag     = "nodes"
	allowExecFlag = "allow-exec"
)

// throwawayNodes is the size of the broker to start: --nodes, else what the scenario asks for.
func throwawayNodes(c *cli.Context, asked int) (int, error) {
	nodes, source := asked, c.Args().First()+": nodes"
	if c.IsSet(nodesFlag) {
		nodes, source = c.Int(nodesFlag), "--"+nodesFlag
	}
	if nodes < 1 || nodes > broker.MaxNodes {
		return 0, fmt.Errorf("%s: %d is out of range; write 1 to %d", source, nodes, broker.MaxNodes)
	}
	return nodes, nil
}

// refuseThrowawayFlags is for a command that was given a broker.
func refuseThrowawayFlags(c *cli.Context) error {
	for _, flag := range []string{versionFlag, nodesFlag} {
		if c.IsSet(flag) {
			return fmt.Errorf("--%s starts a throwaway broker, so it cannot go with --url or %s; remove one", flag, urlVariable)
		}
	}
	return nil
}
