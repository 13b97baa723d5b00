package cli

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strconv"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/capacity"
	"dlxbench/internal/notation"
	"dlxbench/internal/play"
	"dlxbench/report"
	"dlxbench/result"
)

func capacityCommand(shutdown *shutdown) *cli.Command {
	return &cli.Command{
		Name:      "capacity",
		Usage:     "find the highest publish rate that each variant sustains",
		ArgsUsage: "SCENARIO",
		Description: `A rate holds if its trial passes, and the load had no good message shed, refused
or parked. The search starts at the scenario's own rate, aims at what the
consumers can serve, narrows and confirms, each trial on fresh queues.

Examples:
  dlxbench capacity orders.yaml
  dlxbench capacity orders.yaml --variant ladder --at-least 2000 --out results/candidate
  dlxbench capacity orders.yaml --precision 10% --json`,
		Flags: sessionFlags(
			&cli.StringSliceFlag{Name: versionFlag, Usage: "search on a throwaway broker of version `V`"},
			&cli.StringFlag{Name: "precision", Value: "5%", Usage: "narrow the bracket to this `SHARE` of the rate"},
			&cli.Float64Flag{Name: "at-least", Usage: "exit 1 unless each variant sustains `RATE` a second", DefaultText: "any rate"},
		),
		Action: func(c *cli.Context) error { return searchCapacity(c, shutdown) },
	}
}

func searchCapacity(c *cli.Context, shutdown *shutdown) error {
	s, err := newSession(c, shutdown)
	if err != nil {
		return err
	}
	if len(s.versions) > 1 {
		return fmt.Errorf("--%s: search one version at a time, and compare the results", versionFlag)
	}
	precision, err := notation.Share(c.String("precision"))
	if err != nil || precision < 0.01 || precision > 0.5 {
		return fmt.Errorf("--precision: %q is not a share from 1%% to 50%%", c.String("precision"))
	}
	if !(c.Float64("at-least") >= 0) || math.IsInf(c.Float64("at-least"), 1) {
		return fmt.Errorf("--at-least: %v is no rate; write messages a second, such as 2000", c.Float64("at-least"))
	}
	variants, err := oneRound(c, s.file, s.nodes)
	if err != nil {
		return err
	}
	searches := make([]*capacity.Search, len(variants))
	for i, v := range variants {
		searches[i] = &capacity.Search{Variant: v.Plan.Variant, Start: capacity.OwnRate(v.Plan), Precision: precision, AtLeast: c.Float64("at-least"), Expect: v.Plan.Expect}
	}
	first := trialAt(variants[0], searches[0].Start, searches[0])
	s.outlook = fmt.Sprintf("usually 4 to 8 trials for each variant, the first of about %s", eachTakes([]play.Turn{first}))
	return s.conduct(variants, nil, func(ctx context.Context, p play.Player, _ int) error {
		note := func(r *result.Result) {
			r.Capacity = nil
			for _, search := range searches {
				r.Capacity = append(r.Capacity, search.Outcome())
			}
		}
		note(p.Record.Result)
		for i, search := range searches {
			for rate, more := search.Next(); more; rate, more = search.Next() {
				t := trialAt(variants[i], rate, search)
				watch := capacity.Watch{Plan: t.Plan, Rate: rate}
				run, err := p.Play(ctx, t, watch.Hopeless)
				if err != nil {
					return err
				}
				failed := capacity.Assess(run, runtime.NumCPU())
				search.Record(rate, failed, capacity.AimFrom(t.Plan, run, failed))
				outcome := result.Held
				if failed != nil {
					outcome = failed.What
				}
				say("%s: %s", t.Label, outcome)
				if err := p.Record.Change(func(r *result.Result) { run.Trial = outcome; note(r) }); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func trialAt(variant play.Turn, rate float64, search *capacity.Search) play.Turn {
	heading := *variant.Heading
	heading.Sweep = &result.Sweep{Path: "rate", Value: strconv.FormatFloat(rate, 'f', -1, 64), Number: &rate}
	return play.Turn{Plan: capacity.Trial(variant.Plan, rate, search.Precision, search.Confirms(rate)), Label: heading.Variant + " at " + report.Rate(rate), Heading: &heading}
}
