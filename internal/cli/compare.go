package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/compare"
	"dlxbench/report"
	"dlxbench/report/page"
	"dlxbench/result"
)

var compareFormats = map[string]func(io.Writer, *compare.Comparison) error{
	"html":     page.WriteComparison,
	"markdown": report.ComparisonMarkdown,
	"text":     report.ComparisonText,
}

func compareCommand() *cli.Command {
	return &cli.Command{
		Name:      "compare",
		Usage:     "put results side by side, and say which differences exceed the noise",
		ArgsUsage: "A.json [B.json ...]",
		Description: `The first result is the baseline; given only one, its first variant is. A folder stands
for its result. Telling a change from noise takes 4 runs a side: see run --repeat.

With --by, the runs of all the results are paired so that only the broker's version, the
variant or a sweep's value differs within a pair. The first of them is the baseline.

Examples:
  dlxbench compare results/before results/after
  dlxbench compare results/before results/after --fail-on latency.p99=10% --fail-on deliveries.goodput=5%
  dlxbench compare results/versions --by broker-version
  dlxbench compare results/before --format html --out variants.html`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "by", Usage: "pair the runs that differ only in `WHAT`: broker-version, variant or sweep"},
			&cli.StringSliceFlag{Name: "fail-on", Usage: "exit with 1 if `PATH=PCT` got worse by more than PCT, or cannot be decided; may be repeated"},
			formatFlag("text", compareFormats),
			outFileFlag(),
			&cli.BoolFlag{Name: "json", Usage: "write the comparison as JSON"},
		},
		Action: compareResults,
	}
}

func compareResults(c *cli.Context) error {
	if err := operands(c, 1, math.MaxInt); err != nil {
		return err
	}
	render, err := chosenFormat(c, compareFormats)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		if c.IsSet("format") {
			return errors.New("--json and --format each choose the output; give one of them")
		}
		render = comparisonJSON
	}
	var gates []compare.Gate
	for _, text := range c.StringSlice("fail-on") {
		gate, err := compare.ParseGate(text)
		if err != nil {
			return fmt.Errorf("--fail-on: %w", err)
		}
		gates = append(gates, gate)
	}
	pair := compare.Results
	if c.IsSet("by") {
		dimension, err := compare.ParseDimension(c.String("by"))
		if err != nil {
			return fmt.Errorf("--by: %w", err)
		}
		pair = dimension.Compare
	}
	results, err := readResults(c)
	if err != nil {
		return err
	}
	comparison, err := pair(results, gates)
	if err != nil {
		return err
	}
	if err := writeOutput(c, c.String("out"), func(w io.Writer) error { return render(w, comparison) }); err != nil {
		return err
	}
	if len(gates) == 0 || comparison.Verdict == result.Pass {
		return nil
	}
	if c.String("out") != "" { // a CI log must say why the job failed
		for _, decision := range comparison.Gates {
			if decision.Verdict != result.Pass {
				say("%s", report.Plain(report.Decision(decision)))
			}
		}
	}
	return errNotPassed
}

func comparisonJSON(w io.Writer, c *compare.Comparison) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(c)
}
