package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/figure"
	"dlxbench/internal/play"
	"dlxbench/internal/tune"
	"dlxbench/result"
	"dlxbench/scenarios"
)

const tuneName = "tune"

func tuneCommand(shutdown *shutdown) *cli.Command {
	return &cli.Command{
		Name:      tuneName,
		Usage:     "find the settings that meet the checks and best serve a goal",
		ArgsUsage: "SCENARIO",
		Description: `Each variant at each combination of the --try values is a candidate. The scenario's
checks are the constraints. Candidates play side by side while the machine has room,
and the winner is played again alone.

Examples:
  dlxbench tune outage.yaml --try consumers.workers.strategy.delay=1s,5s,10s \
    --try consumers.workers.strategy.retries=2,4,8 --minimize 'faults[0].recovery'
  dlxbench tune orders.yaml --try consumers.workers.prefetch=1,10,100 --minimize good.latency.p99`,
		Flags: sessionFlags(
			&cli.StringSliceFlag{Name: "try", Usage: "try each value, as `PATH=V1,V2`; repeat it for several paths"},
			&cli.StringFlag{Name: "minimize", Usage: "prefer the lowest value at the result's `PATH`", DefaultText: "the default ranking"},
			&cli.StringFlag{Name: "maximize", Usage: "prefer the highest value at the result's `PATH`"},
			&cli.IntFlag{Name: "parallel", Usage: "play `N` candidates at once", DefaultText: "as many as fit; 1 with --url"},
			&cli.StringSliceFlag{Name: versionFlag, Usage: "tune on a throwaway broker of version `V`"},
		),
		Action: func(c *cli.Context) error { return tuneScenario(c, shutdown) },
	}
}

func tuneScenario(c *cli.Context, shutdown *shutdown) error {
	s, err := newSession(c, shutdown)
	if err != nil {
		return err
	}
	if len(s.versions) > 1 {
		return fmt.Errorf("--%s: tune on one version at a time", versionFlag)
	}
	tries, err := scenarios.ParseSweeps("--try", c.StringSlice("try")...)
	if err != nil {
		return err
	}
	round, err := oneRound(c, s.file, s.nodes, tries...)
	if err != nil {
		return err
	}
	if len(round) < 2 {
		return errors.New("there is only one candidate; give values to choose from, such as --try consumers.workers.prefetch=1,10,100")
	}
	tuning := tune.Tuning{Candidates: play.Interleave(round, 1, s.versions)[0], Say: say}
	objective, err := s.objective(round)
	if err != nil {
		return err
	}
	if tuning.Parallel, err = s.parallel(round, objective); err != nil {
		return err
	}
	goal, labels := &result.Tune{Objective: objective.String(), Maximize: c.IsSet("maximize")}, []string(nil)
	for _, t := range tuning.Candidates {
		goal.Candidates, labels = append(goal.Candidates, t.Heading.Candidate()), append(labels, t.Label)
	}
	if s.outlook = outlookOf(round); tuning.Parallel != 1 {
		s.outlook = fmt.Sprintf("%d candidates of about %s each, side by side, and then the winner alone", len(round), eachTakes(round))
	}
	return s.conduct(round, labels, func(ctx context.Context, p play.Player, _ int) error {
		sayFindings(round, s.brokerVersion)
		p.Record.Result.Tune, tuning.Player = goal, p
		return tuning.Play(ctx)
	})
}

// objective is the zero Path without one. It refuses a path that no candidate could measure.
func (s *session) objective(round []play.Turn) (figure.Path, error) {
	flag := "minimize"
	switch {
	case s.IsSet("minimize") && s.IsSet("maximize"):
		return figure.Path{}, errors.New("--minimize and --maximize cannot go together; keep one, and make the other a check")
	case s.IsSet("maximize"):
		flag = "maximize"
	case !s.IsSet(flag):
		return figure.Path{}, nil
	}
	path, err := figure.ParsePath(s.String(flag))
	if err == nil && !slices.ContainsFunc(round, func(t play.Turn) bool { return t.Plan.Measures(path) == nil }) {
		err = round[0].Plan.Measures(path)
	}
	if err == nil && path.OfBroker() && len(s.endpoints) > 0 && len(s.exporters) == 0 {
		err = fmt.Errorf("%s is not measured on a given broker; add --%s", path, brokerMetricsFlag)
	}
	if err != nil {
		return path, fmt.Errorf("--%s: %w", flag, err)
	}
	return path, nil
}

// parallel is how many candidates play at once; 0 for as many as fit.
func (s *session) parallel(round []play.Turn, objective figure.Path) (int, error) {
	asked, alone := s.Int("parallel"), tune.WhyAlone(round, objective)
	if s.IsSet("metrics") {
		alone = cmp.Or(alone, "--metrics follows one run")
	}
	switch {
	case s.IsSet("parallel") && (asked < 1 || asked > tune.MostAtOnce):
		return 0, fmt.Errorf("--parallel: %d is out of range; write 1 to %d", asked, tune.MostAtOnce)
	case alone != "" && asked > 1:
		return 0, fmt.Errorf("--parallel: the candidates must play one at a time, since %s; leave the flag out", alone)
	case alone != "" && asked == 0:
		say("the candidates play one at a time, since %s", alone)
		return 1, nil
	case asked == 0 && len(s.endpoints) > 0:
		say("the candidates play one at a time on a broker that others may use; --parallel N plays N at once")
		return 1, nil
	default:
		return asked, nil
	}
}
