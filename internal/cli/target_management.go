package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/definitions"
	"dlxbench/internal/play"
	"dlxbench/runner"
)

const (
	managementFlag     = "management"
	managementVariable = "DLXBENCH_MANAGEMENT"
)

// managementURLFlag leaves managementVariable out of EnvVars, as urlFlag does its own.
func managementURLFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  managementFlag,
		Usage: "the `URL` of that broker's management API, for the vhost of a service (default: $" + managementVariable + ")",
	}
}

// givenManagement returns the management API of the broker that the user named, or nil.
func givenManagement(c *cli.Context, endpoints []runner.Endpoint) (*runner.Management, error) {
	source, url := managementVariable, os.Getenv(managementVariable)
	if c.IsSet(managementFlag) {
		source, url = "--"+managementFlag, c.String(managementFlag)
		if len(endpoints) == 0 {
			return nil, fmt.Errorf("%s belongs to the broker of --url or %s; give that too", source, urlVariable)
		}
	} else if url == "" || len(endpoints) == 0 {
		return nil, nil
	}
	return parseManagement(source, []string{url}, endpoints[0])
}

// parseManagement joins the nodes of one cluster; it returns nil for none.
func parseManagement(source string, urls []string, endpoint runner.Endpoint) (all *runner.Management, _ error) {
	for _, url := range urls {
		switch node, err := runner.ParseManagement(url, endpoint); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", source, err)
		case all == nil:
			all = node
		default:
			all.Add(node)
		}
	}
	return all, nil
}

// checkVHosts notes whether a plan needs a vhost of its own, and refuses one that could not get or load it.
func (s *session) checkVHosts(round []play.Turn) error {
	for _, t := range round {
		if len(t.Plan.Services) == 0 && t.Plan.DefinitionsFile == "" {
			continue
		}
		if s.needsVHost = true; len(s.endpoints) > 0 && s.management == nil {
			return fmt.Errorf("a service uses real queue names, so its run needs a vhost of its own; give the broker's management API, as --%s http://HOST:15672 or in %s", managementFlag, managementVariable)
		}
		if _, err := definitions.NewLive(t.Plan); err != nil {
			return err
		}
	}
	return nil
}
