package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"dlxbench/internal/play"
	"dlxbench/report"
	"dlxbench/report/page"
	"dlxbench/result"
)

type renderer = func(io.Writer, *result.Result) error

var reportFormats = map[string]renderer{
	"html":     page.Write,
	"csv":      report.CSV,
	"junit":    report.JUnit,
	"markdown": report.Markdown,
	"text":     func(w io.Writer, r *result.Result) error { return report.Summary(w, r, widthOf(w)) },
}

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "render a stored result again",
		ArgsUsage: "RESULT.json",
		Description: `The report goes to stdout, or to the file that --out names. HTML is not poured into
a terminal: there it goes to report.html beside the result.

Examples:
  dlxbench report results/before/result.json
  dlxbench report results/before/result.json --format text
  dlxbench report results/before/result.json --format junit --out junit.xml
  dlxbench report results/before/result.json --out before.html`,
		Flags:  []cli.Flag{formatFlag("html", reportFormats), outFileFlag(), detailsFlag()},
		Action: renderResult,
	}
}

func formatFlag[T any](fallback string, formats map[string]T) cli.Flag {
	return &cli.StringFlag{Name: "format", Value: fallback, Usage: "the `FORMAT`: " + formatNames(formats)}
}

func detailsFlag() cli.Flag {
	return &cli.BoolFlag{Name: "details", Usage: "print every run, finding and figure as text, not only the first screen", DisableDefaultText: true}
}

// widthOf is 0 for what is no terminal.
func widthOf(w io.Writer) (columns int) {
	if file, ok := w.(*os.File); ok {
		columns, _, _ = term.GetSize(int(file.Fd()))
	}
	return max(columns, 0)
}

func outFileFlag() cli.Flag {
	return &cli.StringFlag{Name: "out", Usage: "write to `FILE` in place of stdout"}
}

func formatNames[T any](formats map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(formats)), ", ")
}

func chosenFormat[T any](c *cli.Context, formats map[string]T) (T, error) {
	format, known := formats[strings.ToLower(c.String("format"))]
	if !known {
		return format, fmt.Errorf("--format: %q is unknown; use one of %s", c.String("format"), formatNames(formats))
	}
	return format, nil
}

func renderResult(c *cli.Context) error {
	if err := operands(c, 1, 1); err != nil {
		return err
	}
	render, err := chosenFormat(c, reportFormats)
	if err != nil {
		return err
	}
	format := strings.ToLower(c.String("format"))
	if c.Bool("details") && (format == "text" || !c.IsSet("format")) {
		format, render = "text", report.Details
	}
	path := resultFile(c.Args().First())
	stored, err := result.Read(path)
	if err != nil {
		return err
	}
	out := c.String("out")
	if out == "" && format == "html" && term.IsTerminal(int(os.Stdout.Fd())) {
		out = play.ReportBeside(path)
	}
	return writeOutput(c, out, func(w io.Writer) error { return render(w, stored) })
}

// readResults reads the result that each operand names.
func readResults(c *cli.Context) (results []result.Named, err error) {
	for _, name := range c.Args().Slice() {
		stored, err := result.Read(resultFile(name))
		if err != nil {
			return nil, err
		}
		results = append(results, result.Named{Name: name, Result: stored})
	}
	return results, nil
}

// resultFile lets a run's folder stand for the result in it.
func resultFile(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, "result.json")
	}
	return path
}

// writeOutput renders to the file out, or if that is empty to stdout.
func writeOutput(c *cli.Context, out string, render func(io.Writer) error) error {
	if out == "" {
		return failure(render(c.App.Writer))
	}
	if _, err := result.Read(out); err == nil || errors.Is(err, result.ErrNewer) {
		return fmt.Errorf("--out: %s is a result, which is never overwritten; name another file", out)
	}
	if err := play.WriteFile(out, render); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	say("report: %s", out)
	return nil
}
