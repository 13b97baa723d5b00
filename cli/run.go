package cli

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"dlxbench/report"
	"dlxbench/result"
	"dlxbench/runner"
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
		Flags: []cli.Flag{
			urlFlag(),
			&cli.StringFlag{Name: "out", Usage: "write result.json and report.html into `DIR` (default: a new folder under results/)"},
			&cli.BoolFlag{Name: "json", Usage: "print the result, and nothing else, on stdout", DisableDefaultText: true},
			&cli.BoolFlag{Name: noTUIFlag, Usage: "print plain progress lines, even on a terminal", DisableDefaultText: true},
			&cli.StringSliceFlag{Name: "variant", Usage: "play only the variant `NAME`; repeat it for several"},
			&cli.StringSliceFlag{Name: "set", Usage: "change a value of the scenario, as `PATH=VALUE`; repeat it for several"},
			&cli.StringSliceFlag{Name: "sweep", Usage: "play each variant at each value, as `PATH=V1,V2`"},
			&cli.IntFlag{Name: "repeat", Value: 1, Usage: "play everything `N` times, interleaved"},
			&cli.StringSliceFlag{Name: versionFlag, Usage: "play on a throwaway broker of each version in turn, as `V[,V]`"},
			&cli.IntFlag{Name: nodesFlag, Usage: "make the throwaway broker a cluster of `N` nodes", DefaultText: "the scenario's nodes, else 1"},
			&cli.BoolFlag{Name: allowExecFlag, Usage: "let the scenario's exec faults run their commands", DisableDefaultText: true},
			&cli.Float64Flag{Name: "time-scale", Value: 1, Usage: "divide TTLs, delays and the run's length by `N`; rates and work stay"},
		},
		Action: func(c *cli.Context) error { return runScenario(c, shutdown) },
	}
}

func runScenario(c *cli.Context, shutdown *shutdown) error {
	if err := operands(c, 1, 1); err != nil {
		return err
	}
	file, err := scenarios.Load(c.Args().First())
	if err != nil {
		return err
	}
	versions, err := brokerVersions(c)
	if err != nil {
		return err
	}
	endpoints, err := givenEndpoints(c)
	if err != nil {
		return err
	}
	var nodes int // stays 0 for a given broker
	if len(endpoints) > 0 {
		err = refuseThrowawayFlags(c)
	} else {
		nodes, err = throwawayNodes(c, file.Nodes)
	}
	if err != nil {
		return err
	}
	turns, err := schedule(c, file, versions, nodes)
	if err != nil {
		return err
	}
	outcome := newResult(file, repeatCommand(c, endpoints))
	outcome.TimeScale = timeScale(c)
	out, err := claimOutput(c.String("out"), file.Name, outcome.Started.Local())
	if err != nil {
		return err
	}
	defer out.release()
	shutdown.beforeLeaving(out.release)

	defer runner.Govern()()
	stored := newRecord(out.resultPath(), outcome, slices.Concat(turns...))
	abandon := sync.OnceFunc(stored.abandon)
	if wantsScreen(c) {
		openScreen(shutdown, outcome, len(stored.turns))
		defer console.restore() // after a panic
	}
	for v := 0; v < len(versions) && err == nil; v++ {
		err = onTarget(c.Context, shutdown, endpoints, versions[v], nodes, func(t target) error {
			shutdown.beforeLeaving(abandon) // for each broker, so that it comes before that one's stop
			return player{t, stored, shutdown}.playAll(c.Context, turns[v])
		})
	}
	console.restore()
	if len(outcome.Runs) == 0 {
		return err
	}
	if len(outcome.NotPlayed) > 0 {
		say("not played: %s", strings.Join(outcome.NotPlayed, ", "))
	}
	err = cmp.Or(err, failure(printResult(c.App.Writer, outcome, c.Bool("json"))))
	if stored.saved {
		stored.announce()
	}
	if err == nil && outcome.Verdict() != result.Pass {
		return errNotPassed
	}
	return err
}

func newResult(file *scenarios.File, command []string) *result.Result {
	return &result.Result{
		Format:      result.Format,
		Scenario:    file.Name,
		Description: file.Description,
		Version:     version(),
		Started:     time.Now().UTC().Truncate(time.Second),
		Command:     command,
		Machine:     result.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU()},
	}
}

// repeatCommand is built from parsed values, so that no password can reach it. It leaves
// out the flags that only say where the output goes.
func repeatCommand(c *cli.Context, endpoints []runner.Endpoint) []string {
	command := []string{c.App.Name, c.Command.Name, c.Args().First()}
	for _, endpoint := range endpoints {
		command = append(command, "--url", endpoint.String())
	}
	for _, flag := range []string{"variant", "set", "sweep", versionFlag} {
		for _, value := range c.StringSlice(flag) {
			command = append(command, "--"+flag, value)
		}
	}
	for _, flag := range []string{"repeat", "time-scale", nodesFlag} {
		if c.IsSet(flag) {
			command = append(command, "--"+flag, fmt.Sprint(c.Value(flag)))
		}
	}
	if c.Bool(allowExecFlag) {
		command = append(command, "--"+allowExecFlag)
	}
	return command
}

func printResult(w io.Writer, r *result.Result, asJSON bool) error {
	if !asJSON {
		return report.Text(w, r)
	}
	data, err := result.Encode(r)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}
