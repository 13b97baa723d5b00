package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/play"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// schedule lists the runs that the flags ask for, a list for each broker version.
func schedule(c *cli.Context, file *scenarios.File, versions []string, nodes int) ([][]play.Turn, error) {
	repeats := c.Int("repeat")
	if repeats < 1 || repeats > scenarios.MaxRuns {
		return nil, fmt.Errorf("--repeat: %d is out of range; write 1 to %d", repeats, scenarios.MaxRuns)
	}
	round, err := oneRound(c, file, nodes)
	if err != nil {
		return nil, err
	}
	if total := len(round) * repeats * len(versions); total > scenarios.MaxRuns {
		return nil, fmt.Errorf("variants, sweep values, repeats and broker versions make %d runs; the limit is %d", total, scenarios.MaxRuns)
	}
	turns := play.Interleave(round, repeats, versions)
	return turns, divide(c, turns)
}

// oneRound has each variant once at each value of the sweep.
func oneRound(c *cli.Context, file *scenarios.File, nodes int) ([]play.Turn, error) {
	sweep, err := givenSweep(c)
	if err != nil {
		return nil, err
	}
	if err := scenarios.CheckTimeScale(c.Float64("time-scale")); err != nil {
		return nil, err
	}
	options := scenarios.Options{
		Variants: c.StringSlice("variant"), Set: c.StringSlice("set"), TimeScale: timeScale(c),
		Nodes: nodes, AllowExec: c.Bool(allowExecFlag),
	}
	points, err := file.Points(options, sweep)
	if err != nil {
		return nil, err
	}
	var round []play.Turn
	for _, point := range points {
		heading := &result.Run{Variant: point.Variant, TimeScale: options.TimeScale}
		if point.Value != "" {
			heading.Sweep = &result.Sweep{Path: sweep.Path, Value: point.Value, Number: sweep.Number(point.Value)}
		} else if sweep != nil {
			say("the sweep does not change %s, which is played as a baseline", point.Variant)
		}
		round = append(round, play.Turn{Plan: point.Plan, Heading: heading})
	}
	return round, nil
}

func givenSweep(c *cli.Context) (sweep *scenarios.Sweep, err error) {
	switch given := c.StringSlice("sweep"); {
	case len(given) > 1:
		err = fmt.Errorf("--sweep is given %d times; sweep one path, and vary the others with variants", len(given))
	case len(given) == 1:
		sweep, err = scenarios.ParseSweep(given[0])
	}
	return sweep, err
}

// timeScale is 0 for real time, as in a result.
func timeScale(c *cli.Context) float64 {
	if scale := c.Float64("time-scale"); scale != 1 {
		return scale
	}
	return 0
}
