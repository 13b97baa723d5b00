package cli

import (
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"dlxbench/report"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// turn is one run to play.
type turn struct {
	plan    *scenarios.Plan
	label   string
	startAt time.Time   // zero for at once
	heading *result.Run // what is known of the run beforehand
}

// stamp gives a run its place in the schedule.
func (t turn) stamp(run *result.Run) {
	run.Sweep, run.Repeat, run.TimeScale = t.heading.Sweep, t.heading.Repeat, t.heading.TimeScale
}

// schedule lists the runs that the flags ask for, a list for each broker version. Repeats
// are interleaved, so that a machine which drifts does not favour one variant.
func schedule(c *cli.Context, file *scenarios.File, versions []string, nodes int) ([][]turn, error) {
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
	turns := make([][]turn, len(versions))
	var headings []*result.Run
	for v, version := range versions {
		for n := range repeats {
			for _, t := range round {
				t.heading = new(*t.heading)
				t.heading.Broker.Version = version
				if repeats > 1 {
					t.heading.Repeat = n + 1
				}
				turns[v], headings = append(turns[v], t), append(headings, t.heading)
			}
		}
	}
	labels := report.Label(headings)
	for _, list := range turns {
		for i := range list {
			list[i].label = labels[list[i].heading]
		}
	}
	return turns, divide(c, turns)
}

// oneRound has each variant once at each value of the sweep.
func oneRound(c *cli.Context, file *scenarios.File, nodes int) ([]turn, error) {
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
	var round []turn
	for _, point := range points {
		heading := &result.Run{Variant: point.Variant, TimeScale: options.TimeScale}
		if point.Value != "" {
			heading.Sweep = &result.Sweep{Path: sweep.Path, Value: point.Value, Number: sweep.Number(point.Value)}
		} else if sweep != nil {
			say("the sweep does not change %s, which is played as a baseline", point.Variant)
		}
		round = append(round, turn{plan: point.Plan, heading: heading})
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
