package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"dlxbench/runner"
)

const urlVariable = "DLXBENCH_URL"

// urlFlag does not name urlVariable in EnvVars, since urfave/cli may then show its value in the help.
func urlFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name:  "url",
		Usage: "the broker's AMQP `URL`; repeat it for a cluster (default: $" + urlVariable + ", else a throwaway broker)",
	}
}

// givenEndpoints returns the broker that the user named, or nothing.
func givenEndpoints(c *cli.Context) ([]runner.Endpoint, error) {
	if url := os.Getenv(urlVariable); url != "" && !c.IsSet("url") {
		return parseEndpoints(urlVariable, []string{url})
	}
	return parseEndpoints("--url", c.StringSlice("url"))
}

func parseEndpoints(source string, urls []string) ([]runner.Endpoint, error) {
	endpoints := make([]runner.Endpoint, len(urls))
	for i, url := range urls {
		var err error
		if endpoints[i], err = runner.ParseEndpoint(url); err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
	}
	return endpoints, nil
}

// target is the broker that plans are played against.
type target struct {
	endpoints []runner.Endpoint
	nodes     *int         // known only for a throwaway broker
	throwaway runner.Nodes // nil for a given broker
}

// onTarget calls use with the given broker or, if there is none, with a throwaway one of version.
func onTarget(ctx context.Context, shutdown *shutdown, given []runner.Endpoint, version string, nodes int, use func(target) error) error {
	if len(given) > 0 {
		shutdown.beforeLeaving(func() {
			say("left without cleaning up; dlxbench clean removes what remains on the broker")
		})
		return use(target{endpoints: given})
	}
	cluster, err := startThrowaway(ctx, shutdown, version, nodes)
	if err != nil {
		return err
	}
	defer stopThrowaway(cluster)
	endpoints, err := parseEndpoints("the throwaway broker", cluster.URLs())
	if err != nil {
		return failure(err)
	}
	return use(target{endpoints, &nodes, cluster})
}
