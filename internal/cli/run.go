package cli

import (
	"context"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/lint"
	"dlxbench/internal/play"
	"dlxbench/report"
	"dlxbench/scenarios"
)

func runCommand(shutdown *shutdown) *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "play each variant of a scenario and compare them",
		ArgsUsage: "SCENARIO",
		Description: `SCENARIO is a file, or a name that dlxbench list shows. A terminal shows the run
live; otherwise progress goes to stderr. The summary goes to stdout, and everything
measured to result.json and report.html. Ctrl-C ends the run early, with a result.

Examples:
  dlxbench run requeue-vs-dlx
  dlxbench run requeue-vs-dlx --variant dlx --set duration=30s
  dlxbench run orders.yaml --sweep publishers.shop.rate=500,1000 --repeat 3
  dlxbench run orders.yaml --time-scale 100 --broker-version 3.13.7,4.2.5
  dlxbench run leader-failover --nodes 5
  dlxbench run orders.yaml --out results/before --json
  DLXBENCH_URL=amqp://USER:PASSWORD@HOST/VHOST dlxbench run orders.yaml`,
		Flags: sessionFlags(
			&cli.StringSliceFlag{Name: "sweep", Usage: "play each variant at each value, as `PATH=V1,V2`"},
			&cli.IntFlag{Name: "repeat", Value: 1, Usage: "play everything `N` times, interleaved"},
			&cli.StringSliceFlag{Name: versionFlag, Usage: "play on a throwaway broker of each version in turn, as `V[,V]`"},
			&cli.StringFlag{Name: shardFlag, Usage: "play part `I/N` of the load, with I from 0, for merge to join"},
			&cli.StringFlag{Name: startAtFlag, Usage: "start publishing at `TIME`: Unix seconds, or RFC 3339"},
			&cli.StringFlag{Name: "trace", Usage: "write what happens to each message to `FILE`, as JSON lines"},
		),
		Action: func(c *cli.Context) error { return runScenario(c, shutdown) },
	}
}

func runScenario(c *cli.Context, shutdown *shutdown) error {
	s, err := newSession(c, shutdown)
	if err != nil {
		return err
	}
	turns, err := schedule(c, s.file, s.versions, s.nodes)
	if err != nil {
		return err
	}
	var labels []string
	for _, t := range slices.Concat(turns...) {
		labels = append(labels, t.Label)
	}
	s.outlook = outlookOf(slices.Concat(turns...))
	foretell := sync.OnceFunc(func() {
		version := s.brokerVersion
		if len(s.versions) > 1 {
			version = ""
		}
		sayFindings(turns[0], version)
	})
	return s.conduct(turns[0], labels, func(ctx context.Context, p play.Player, version int) error {
		foretell() // once the broker's version is known
		for _, t := range turns[version] {
			if _, err := p.Play(ctx, t, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

// sayFindings tells what check would, once however often repeats and a sweep play a variant.
// brokerVersion is "" if there are several.
func sayFindings(turns []play.Turn, brokerVersion string) {
	var findings []lint.Finding
	checked := map[*scenarios.Plan]bool{}
	for _, t := range turns {
		if !checked[t.Plan] {
			checked[t.Plan], findings = true, append(findings, lint.ScenarioOn(t.Plan, brokerVersion)...)
		}
	}
	check := report.NewRouteCheck("")
	check.Add(0, lint.Distinct(findings))
	for _, line := range check.Brief() {
		say("%s", line)
	}
}
