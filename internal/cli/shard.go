package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/play"
	"dlxbench/scenarios"
)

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
