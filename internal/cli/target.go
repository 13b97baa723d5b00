package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/play"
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

// onBroker calls use with a player on the given broker or, if there is none, on a throwaway one of version.
func (s *session) onBroker(p play.Player, version string, use func(play.Player) error) error {
	if len(s.endpoints) > 0 {
		s.beforeLeaving(func() {
			say("left without cleaning up; dlxbench clean removes what remains on the broker")
		})
		p.Options = runner.Options{Endpoints: s.endpoints, Journal: journal()}
		return use(p)
	}
	cluster, err := startThrowaway(s.Context.Context, s.shutdown, version, s.nodes)
	if err != nil {
		return err
	}
	defer stopThrowaway(cluster)
	endpoints, err := parseEndpoints("the throwaway broker", cluster.URLs())
	if err != nil {
		return failure(err)
	}
	p.Options, p.Nodes = runner.Options{Endpoints: endpoints, Nodes: cluster}, &s.nodes
	return use(p)
}
