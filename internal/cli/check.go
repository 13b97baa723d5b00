package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/broker"
	"dlxbench/internal/definitions"
	"dlxbench/internal/lint"
	"dlxbench/report"
	"dlxbench/scenarios"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "trace every dead-letter route of a scenario or a definitions.json, with no broker",
		ArgsUsage: "FILE",
		Description: `FILE is a scenario, a name that dlxbench list shows, or a broker's definitions export.
The exit code is 1 if a route is certain to lose or loop messages.

Examples:
  dlxbench check definitions.json --vhost shop
  dlxbench check wait-queue --json
  dlxbench check native-retry --broker-version 4.3
  dlxbench check orders.yaml --variant ladder --expand`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print the findings as JSON", DisableDefaultText: true},
			&cli.BoolFlag{Name: "expand", Usage: "print the scenario with its strategies written out; findings go to stderr", DisableDefaultText: true},
			&cli.StringSliceFlag{Name: "variant", Usage: "check only the variant `NAME`; repeat it for several"},
			&cli.StringSliceFlag{Name: "set", Usage: "change a value of the scenario, as `PATH=VALUE`; repeat it for several"},
			&cli.StringFlag{Name: "vhost", Usage: "check only the virtual host `NAME` of an export"},
			&cli.StringFlag{Name: versionFlag, Usage: "check for RabbitMQ `V`, in place of the export's version or of all versions"},
		},
		Action: checkFile,
	}
}

var oneVersion = regexp.MustCompile(`^[1-9]\d?\.\d\d?(\.\d+([-+][\w.+-]+)?)?$`)

func checkFile(c *cli.Context) error {
	if err := operands(c, 1, 1); err != nil {
		return err
	}
	if c.Bool("json") && c.Bool("expand") {
		return errors.New("--json and --expand both print on stdout; choose one")
	}
	check := report.NewRouteCheck(c.Args().First())
	if check.BrokerVersion = c.String(versionFlag); c.IsSet(versionFlag) && !oneVersion.MatchString(check.BrokerVersion) {
		return fmt.Errorf("--%s: %q is not a version; write one, such as 4.3 or 3.13.7", versionFlag, check.BrokerVersion)
	}
	if err := fillCheck(c, check); err != nil {
		return err
	}
	var err error
	switch {
	case c.Bool("json"):
		encoder := json.NewEncoder(c.App.Writer)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(check)
	case c.Bool("expand"):
		say("%s", strings.TrimSuffix(check.Text(), "\n"))
	default:
		_, err = io.WriteString(c.App.Writer, check.Text())
	}
	if err == nil && check.Broken() > 0 {
		return errNotPassed
	}
	return failure(err)
}

// fillCheck reads the file once, since it may be a pipe.
func fillCheck(c *cli.Context, check *report.RouteCheck) (err error) {
	var file *scenarios.File
	switch data, readErr := readExport(check.File); {
	case readErr != nil:
		file, err = scenarios.Load(check.File) // a bundled name, or the usual error
	case definitions.IsExport(data):
		return checkDefinitions(c, check, data)
	default:
		file, err = scenarios.Parse(check.File, data)
	}
	if err != nil {
		return err
	}
	return checkScenario(c, check, file)
}

func checkDefinitions(c *cli.Context, check *report.RouteCheck, data []byte) error {
	for _, flag := range []string{"expand", "variant", "set"} {
		if c.IsSet(flag) {
			return fmt.Errorf("--%s is for a scenario, and %s is a definitions export; dlxbench import makes a scenario of it", flag, check.File)
		}
	}
	vhosts, err := definitions.ReadAs(check.File, data, check.BrokerVersion)
	if err != nil {
		return err
	}
	if c.IsSet("vhost") {
		var names []string
		for _, vhost := range vhosts {
			names = append(names, vhost.Name)
		}
		i := slices.Index(names, c.String("vhost"))
		if i < 0 {
			return fmt.Errorf("--vhost: %s has no vhost %q; it has %q", check.File, c.String("vhost"), names[:min(len(names), 20)])
		}
		vhosts = vhosts[i : i+1]
	}
	for _, vhost := range vhosts {
		check.BrokerVersion = cmp.Or(check.BrokerVersion, vhost.Version)
		check.Add(len(vhost.Plan.Queues), lint.Export(vhost))
	}
	return nil
}

func checkScenario(c *cli.Context, check *report.RouteCheck, file *scenarios.File) error {
	if c.IsSet("vhost") {
		return fmt.Errorf("--vhost is for a definitions export, and %s is a scenario", check.File)
	}
	// Nothing is played, so every fault and service that some run could allow is accepted.
	plans, err := file.Plans(scenarios.Options{Variants: c.StringSlice("variant"), Set: c.StringSlice("set"), Nodes: broker.MaxNodes, AllowExec: true})
	if err != nil {
		return err
	}
	var expanded []string
	for _, plan := range plans {
		check.Add(len(plan.Queues), lint.ScenarioOn(plan, check.BrokerVersion))
		if c.Bool("expand") {
			expanded = append(expanded, plan.YAML())
		}
	}
	return printText(c, strings.Join(expanded, "---\n"))
}

func printText(c *cli.Context, text string) error {
	_, err := io.WriteString(c.App.Writer, text)
	return failure(err)
}
