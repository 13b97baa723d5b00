package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/broker"
	"dlxbench/internal/play"
	"dlxbench/result"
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
		meter, err := s.givenMeter()
		if err != nil {
			return failure(err)
		}
		s.beforeLeaving(func() {
			say("left without cleaning up; dlxbench clean removes what remains on the broker")
		})
		p.Options = runner.Options{Endpoints: s.endpoints, Management: s.management, Journal: journal(), Meter: meter}
		return use(p)
	}
	cluster, err := startThrowaway(s.Context.Context, s.shutdown, broker.Options{Version: version, Nodes: s.nodes, Management: s.needsVHost})
	if err != nil {
		return err
	}
	defer stopThrowaway(cluster)
	endpoints, err := parseEndpoints("the throwaway broker", cluster.URLs())
	if err != nil {
		return failure(err)
	}
	management, err := parseManagement("the throwaway broker", cluster.ManagementURLs(), endpoints[0])
	if err != nil {
		return failure(err)
	}
	p.Options, p.Nodes = runner.Options{Endpoints: endpoints, Management: management, Nodes: cluster}, &s.nodes
	p.Options.Meter = runner.MeterProcesses(s.Context.Context, cluster)
	return use(p)
}

// startThrowaway starts a broker that is stopped even if the process leaves at once.
// On any other way out, the caller stops it.
func startThrowaway(ctx context.Context, shutdown *shutdown, options broker.Options) (*broker.Cluster, error) {
	var cluster *broker.Cluster
	started := make(chan struct{})
	defer close(started)
	shutdown.beforeLeaving(func() {
		<-started // a cancelled Start clears up after itself
		if cluster != nil {
			stopThrowaway(cluster)
		}
	})
	options.Installing = func(version string) {
		showPhase(result.Installing)
		say("installing RabbitMQ %s into the user's cache (first run only)", version)
	}
	options.Booting = func() {
		showPhase(result.Booting)
		say("starting a throwaway broker")
	}
	cluster, err := broker.Start(ctx, options)
	if err != nil && ctx.Err() != nil {
		err = play.ErrInterrupted
	}
	return cluster, failure(err)
}

func stopThrowaway(cluster *broker.Cluster) {
	if err := cluster.Stop(); err != nil {
		say("dlxbench: stopping the throwaway broker: %v", err)
	}
}

const versionFlag = "broker-version"

// brokerVersions returns the versions asked for, or just "" for any. It checks them all
// at once, so that a mistake in the last does not wait for the runs on the first.
func brokerVersions(c *cli.Context) ([]string, error) {
	var versions []string
	for version := range strings.SplitSeq(strings.Join(c.StringSlice(versionFlag), ","), ",") {
		version = strings.TrimSpace(version)
		switch err := broker.CheckVersion(version); {
		case c.IsSet(versionFlag) && err != nil:
			return nil, fmt.Errorf("--%s: %w", versionFlag, err)
		case slices.Contains(versions, version):
			return nil, fmt.Errorf("--%s: %s is given twice; give it once", versionFlag, version)
		}
		versions = append(versions, version)
	}
	return versions, nil
}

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
