package cli

import (
	"cmp"
	"io"
	"runtime"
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
		Description: `SCENARIO is a file, or a name that dlxbench list shows. Progress goes to stderr,
the summary to stdout, and everything measured to result.json. Ctrl-C ends the
run early, with a result.

Examples:
  dlxbench run requeue-vs-dlx
  dlxbench run requeue-vs-dlx --variant dlx --set duration=30s
  dlxbench run orders.yaml --out results/before --json
  DLXBENCH_URL=amqp://USER:PASSWORD@HOST/VHOST dlxbench run orders.yaml`,
		Flags: []cli.Flag{
			urlFlag(),
			&cli.StringFlag{Name: "out", Usage: "write result.json into `DIR` (default: a new folder under results/)"},
			&cli.BoolFlag{Name: "json", Usage: "print the result, and nothing else, on stdout", DisableDefaultText: true},
			&cli.StringSliceFlag{Name: "variant", Usage: "play only the variant `NAME`; repeat it for several"},
			&cli.StringSliceFlag{Name: "set", Usage: "change a value of the scenario, as `PATH=VALUE`; repeat it for several"},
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
	plans, err := file.Plans(scenarios.Options{Variants: c.StringSlice("variant"), Set: c.StringSlice("set"), TimeScale: c.Float64("time-scale")})
	if err != nil {
		return err
	}
	endpoints, err := givenEndpoints(c)
	if err != nil {
		return err
	}
	outcome := newResult(file, repeatCommand(c, endpoints))
	out, err := claimOutput(c.String("out"), file.Name, outcome.Started.Local())
	if err != nil {
		return err
	}
	defer out.release()
	shutdown.beforeLeaving(out.release)

	defer runner.Govern()()
	stored := &record{path: out.resultPath(), result: outcome}
	err = onTarget(c.Context, shutdown, endpoints, func(t target) error {
		shutdown.beforeLeaving(stored.abandon)
		return player{t, stored}.playAll(c.Context, plans)
	})
	if len(outcome.Runs) == 0 {
		return err
	}
	err = cmp.Or(err, failure(printResult(c.App.Writer, outcome, c.Bool("json"))))
	if stored.saved {
		say("result: %s", stored.path)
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
	for _, flag := range []string{"variant", "set"} {
		for _, value := range c.StringSlice(flag) {
			command = append(command, "--"+flag, value)
		}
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
