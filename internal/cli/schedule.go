package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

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
	round, err := sweptRound(c, file, nodes)
	if err != nil {
		return nil, err
	}
	if total := len(round) * repeats * len(versions); total > scenarios.MaxRuns {
		return nil, fmt.Errorf("variants, sweep values, repeats and broker versions make %d runs; the limit is %d", total, scenarios.MaxRuns)
	}
	turns := play.Interleave(round, repeats, versions)
	return turns, divide(c, turns)
}

// oneRound has each variant once at each combination of the sweeps' values, which are in its Set.
func oneRound(c *cli.Context, file *scenarios.File, nodes int, sweeps ...*scenarios.Sweep) ([]play.Turn, error) {
	if err := scenarios.CheckTimeScale(c.Float64("time-scale")); err != nil {
		return nil, err
	}
	options := scenarios.Options{
		Variants: c.StringSlice("variant"), Set: c.StringSlice("set"), TimeScale: timeScale(c),
		Nodes: nodes, AllowExec: c.Bool(allowExecFlag),
	}
	points, err := file.Grid(options, sweeps...)
	var round []play.Turn
	for _, point := range points {
		heading := &result.Run{Variant: point.Variant, TimeScale: options.TimeScale, Set: result.Set{}}
		for i, value := range point.Values {
			if value != "" {
				heading.Set[sweeps[i].Path] = value
			}
		}
		round = append(round, play.Turn{Plan: point.Plan, Heading: heading})
	}
	return round, err
}

// sweptRound draws its curves over one sweep: that of a publisher's rate, or else the first. Each
// combination of the others is ranked like a variant.
func sweptRound(c *cli.Context, file *scenarios.File, nodes int) ([]play.Turn, error) {
	sweeps, err := scenarios.ParseSweeps("--sweep", c.StringSlice("sweep")...)
	if err != nil {
		return nil, err
	}
	round, err := oneRound(c, file, nodes, sweeps...)
	if err != nil || len(sweeps) == 0 {
		return round, err
	}
	axis := sweeps[max(slices.IndexFunc(sweeps, func(s *scenarios.Sweep) bool { return result.SweepsLoad(s.Path) }), 0)]
	for _, t := range round {
		if value, swept := t.Heading.Set[axis.Path]; swept {
			t.Heading.Sweep = &result.Sweep{Path: axis.Path, Value: value, Number: axis.Number(value)}
			delete(t.Heading.Set, axis.Path)
		} else {
			say("the sweep does not change %s, which is played as a baseline", t.Heading.Candidate())
		}
	}
	return round, nil
}

// timeScale is 0 for real time, as in a result.
func timeScale(c *cli.Context) float64 {
	if scale := c.Float64("time-scale"); scale != 1 {
		return scale
	}
	return 0
}

const (
	shardFlag   = "shard"
	startAtFlag = "start-at"
	// betweenRuns is the time that aligned runs leave for a census, a clean-up and the next set-up.
	betweenRuns = 20 * time.Second
	// longestWait catches a mistyped date, and milliseconds given for seconds.
	longestWait = 24 * time.Hour
)

// givenShard is the zero Shard without the flag.
func givenShard(c *cli.Context) (scenarios.Shard, error) {
	if !c.IsSet(shardFlag) {
		return scenarios.Shard{}, nil
	}
	before, after, _ := strings.Cut(c.String(shardFlag), "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > scenarios.MaxShards {
		return scenarios.Shard{}, fmt.Errorf("--%s: %q is not I/N with I from 0 to N-1 and N up to %d; the first of four is 0/4", shardFlag, c.String(shardFlag), scenarios.MaxShards)
	}
	return scenarios.Shard{Index: index, Count: count}, nil
}

// givenStart is the zero time without the flag.
func givenStart(c *cli.Context) (time.Time, error) {
	if !c.IsSet(startAtFlag) {
		return time.Time{}, nil
	}
	text := c.String(startAtFlag)
	start, err := time.Parse(time.RFC3339, text)
	if seconds, notWhole := strconv.ParseInt(text, 10, 64); notWhole == nil {
		start, err = time.Unix(seconds, 0), nil
	}
	if err != nil || time.Until(start) > longestWait {
		return start, fmt.Errorf("--%s: %q is not a time within a day from now; write Unix seconds, or as in %s", startAtFlag, text, time.Now().UTC().Add(time.Minute).Format(time.RFC3339))
	}
	if time.Until(start) < 0 {
		say("--%s passed %v ago, so this starts at once", startAtFlag, time.Since(start).Round(time.Second))
	}
	return start, nil
}

// divide gives each turn its shard's plan and, after --start-at, a start that every shard works out alike.
func divide(c *cli.Context, turns [][]play.Turn) error {
	shard, err := givenShard(c)
	if err != nil {
		return err
	}
	start, err := givenStart(c)
	if err != nil {
		return err
	}
	for _, list := range turns {
		for i := range list {
			t := &list[i]
			if t.StartAt = start; !start.IsZero() {
				start = start.Add(t.Plan.Length() + t.Plan.Drain + betweenRuns)
			}
			if shard.Count > 0 {
				if t.Plan, err = t.Plan.Divide(shard); err != nil {
					return fmt.Errorf("--%s: %w", shardFlag, err)
				}
			}
		}
	}
	return nil
}
