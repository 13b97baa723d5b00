package cli

import (
	"github.com/urfave/cli/v2"

	"dlxbench/internal/merge"
	"dlxbench/internal/play"
	"dlxbench/result"
	"dlxbench/scenarios"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name:      "merge",
		Usage:     "join the shards of one run",
		ArgsUsage: "A.json B.json ...",
		Description: `It adds the ledgers, merges the histograms, aligns the series, and judges the
checks and findings again. A run's folder stands for its result.

Examples:
  dlxbench merge shard-0 shard-1 shard-2 shard-3 --out whole
  dlxbench merge shard-0/result.json shard-1/result.json --json`,
		Flags:  []cli.Flag{outFolderFlag(), jsonFlag(), detailsFlag()},
		Action: mergeShards,
	}
}

func mergeShards(c *cli.Context) error {
	if err := operands(c, 1, scenarios.MaxShards); err != nil {
		return err
	}
	parts, err := readResults(c)
	if err != nil {
		return err
	}
	merged, err := merge.Shards(parts)
	if err != nil {
		return err
	}
	out, err := play.Claim(c.String("out"), merged.Scenario, merged.Started.Local())
	if err != nil {
		return err
	}
	defer out.Release()
	stored := &play.Record{Path: out.ResultPath(), Result: merged}
	return conclude(c, stored, failure(stored.Change(func(*result.Result) {})))
}
