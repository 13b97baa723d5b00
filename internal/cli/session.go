package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/play"
	"dlxbench/report"
	"dlxbench/report/metrics"
	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

// sessionFlags are those of every command that plays a scenario.
func sessionFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		urlFlag(),
		managementURLFlag(),
		brokerMetricsURLFlag(),
		outFolderFlag(),
		jsonFlag(),
		detailsFlag(),
		&cli.BoolFlag{Name: noTUIFlag, Usage: "print plain progress lines, even on a terminal", DisableDefaultText: true},
		&cli.StringSliceFlag{Name: "variant", Usage: "play only the variant `NAME`; repeat it for several"},
		&cli.StringSliceFlag{Name: "set", Usage: "change a value of the scenario, as `PATH=VALUE`; repeat it for several"},
		&cli.Float64Flag{Name: "time-scale", Value: 1, Usage: "divide TTLs, delays and the run's length by `N`; rates and work stay"},
		&cli.IntFlag{Name: nodesFlag, Usage: "make the throwaway broker a cluster of `N` nodes", DefaultText: "the scenario's nodes, else 1"},
		&cli.BoolFlag{Name: allowExecFlag, Usage: "let the scenario's services and exec faults run their commands", DisableDefaultText: true},
		&cli.StringFlag{Name: "metrics", Usage: "serve Prometheus metrics on `ADDR` meanwhile; a bare port is on loopback"},
	}, more...)
}

func outFolderFlag() cli.Flag {
	return &cli.StringFlag{Name: "out", Usage: "write result.json and report.html into `DIR` (default: a new folder under results/)"}
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print the result, and nothing else, on stdout", DisableDefaultText: true}
}

// session is a command that plays a scenario, from its flags to its exit code.
type session struct {
	*cli.Context
	*shutdown
	file      *scenarios.File
	versions  []string
	endpoints []runner.Endpoint
	nodes     int // 0 for a given broker

	management *runner.Management // of the given broker; nil if none was named
	needsVHost bool
	exporters  []*runner.Exporter // of the given broker

	brokerVersion string          // of the broker in use
	outlook       string          // how long it will take
	total         int             // runs to play; 0 if that is not known
	metrics       *metrics.Server // nil unless asked for
}

func newSession(c *cli.Context, shutdown *shutdown) (*session, error) {
	file, err := loadOperand(c)
	if err != nil {
		return nil, err
	}
	return sessionOf(c, shutdown, file)
}

func loadOperand(c *cli.Context) (*scenarios.File, error) {
	if err := operands(c, 1, 1); err != nil {
		return nil, err
	}
	return scenarios.Load(c.Args().First())
}

func sessionOf(c *cli.Context, shutdown *shutdown, file *scenarios.File) (s *session, err error) {
	s = &session{Context: c, shutdown: shutdown, file: file}
	if s.versions, err = brokerVersions(c); err != nil {
		return nil, err
	}
	if s.endpoints, err = givenEndpoints(c); err != nil {
		return nil, err
	}
	if s.management, err = givenManagement(c, s.endpoints); err != nil {
		return nil, err
	}
	if s.exporters, err = givenExporters(c, s.endpoints); err != nil {
		return nil, err
	}
	if len(s.endpoints) > 0 {
		return s, refuseThrowawayFlags(c)
	}
	s.nodes, err = throwawayNodes(c, s.file.Nodes)
	return s, err
}

// conduct claims the outputs, calls playAll on each broker in turn, and prints the result.
// round has each plan, and expected labels the runs to come, if they are known.
func (s *session) conduct(round []play.Turn, expected []string, playAll func(ctx context.Context, p play.Player, version int) error) (err error) {
	for _, version := range s.versions {
		if err := playableOn(version, round); err != nil {
			return err
		}
	}
	if err := s.checkVHosts(round); err != nil {
		return err
	}
	outcome := s.newResult()
	if outcome.NotPlayed = expected; s.Command.Name != tuneName { // which plays a candidate again where it has to
		s.total = len(expected)
	}
	if shard, _ := givenShard(s.Context); shard.Count > 0 {
		outcome.Shard = new(result.Shard(shard))
	}
	out, err := play.Claim(s.String("out"), s.file.Name, outcome.Started.Local())
	if err != nil {
		return err
	}
	defer out.Release()
	s.beforeLeaving(out.Release)
	if s.IsSet("metrics") {
		if s.metrics, err = metrics.Listen(s.String("metrics")); err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		defer s.metrics.Close() //nolint:errcheck // nothing depends on it any more
		say("metrics: http://%s/metrics", s.metrics.Addr())
	}
	p := play.Player{Record: &play.Record{Path: out.ResultPath(), Result: outcome}, Host: s}
	if path := s.String("trace"); path != "" {
		trace, notCreated := createTrace(path)
		if notCreated != nil {
			return fmt.Errorf("--trace: %w", notCreated)
		}
		defer func() { err = cmp.Or(failure(trace.close()), err) }()
		p.Trace = trace
	}

	defer runner.Govern()()
	abandon := sync.OnceFunc(func() {
		if stored, err := p.Record.Abandon(); err != nil {
			say("dlxbench: %v", err)
		} else if stored {
			announce(p.Record)
		}
	})
	if wantsScreen(s.Context) {
		openScreen(s.shutdown, outcome, s.total, s.Command.Name == auditName)
		defer console.restore() // after a panic
	}
	for v := 0; v < len(s.versions) && err == nil; v++ {
		err = s.onBroker(p, s.versions[v], func(p play.Player) (err error) {
			p.Options.Say = func(line string) { say("%s", line) }
			if s.brokerVersion, err = runner.BrokerVersion(s.Context.Context, p.Options.Endpoints); s.Err() != nil {
				return failure(play.ErrInterrupted)
			} else if err = cmp.Or(failure(err), playableOn(s.brokerVersion, round)); err != nil {
				return err
			}
			if v == 0 && s.outlook != "" {
				say("%s", s.outlook)
			}
			s.beforeLeaving(abandon) // for each broker, so that it comes before that one's stop
			return failure(playAll(s.Context.Context, p, v))
		})
	}
	console.restore()
	if len(outcome.Runs) == 0 {
		return err
	}
	err = cmp.Or(err, failure(p.Record.Save()))
	if len(outcome.NotPlayed) > 0 {
		say("not played: %s", strings.Join(outcome.NotPlayed, ", "))
	}
	return conclude(s.Context, p.Record, err)
}

// playableOn refuses, before any load, what a broker of this version lacks.
func playableOn(version string, round []play.Turn) error {
	for _, t := range round {
		if err := t.Plan.RunsOn(version); err != nil && version != "" {
			return err
		}
	}
	return nil
}

func (s *session) newResult() *result.Result {
	return &result.Result{
		Format:      result.Format,
		Scenario:    s.file.Name,
		Description: s.file.Description,
		Version:     version(),
		Started:     time.Now().UTC().Truncate(time.Second),
		Command:     s.repeatCommand(),
		TimeScale:   timeScale(s.Context),
		Machine:     result.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU()},
	}
}

// repeatCommand is built from parsed values, so that no password can reach it. It leaves
// out the flags that only say where the output goes.
func (s *session) repeatCommand() []string {
	command, program := []string{s.App.Name, s.Command.Name, s.Args().First()}, []string(nil)
	if s.IsSet(queueFlag) {
		if command, program = command[:2], []string{"--", s.Args().First()}; s.NArg() > 1 {
			program = append(program, scenarios.NotStored)
		}
	}
	for _, endpoint := range s.endpoints {
		command = append(command, "--url", endpoint.String())
	}
	if s.management != nil && s.needsVHost {
		command = append(command, "--"+managementFlag, s.management.String())
	}
	for _, exporter := range s.exporters {
		command = append(command, "--"+brokerMetricsFlag, exporter.String())
	}
	for _, flag := range []string{"variant", "set", "sweep", "try", versionFlag, "trial", "allow"} {
		for _, value := range s.StringSlice(flag) {
			command = append(command, "--"+flag, scenarios.Shown(value))
		}
	}
	for _, flag := range []string{"repeat", "time-scale", nodesFlag, "precision", "at-least", shardFlag, queueFlag, "template", "done", "budget", "minimize", "maximize", "parallel"} {
		if s.IsSet(flag) {
			command = append(command, "--"+flag, fmt.Sprint(s.Value(flag)))
		}
	}
	if s.Bool(allowExecFlag) {
		command = append(command, "--"+allowExecFlag)
	}
	return append(command, program...)
}

func printResult(c *cli.Context, r *result.Result) error {
	switch w := c.App.Writer; {
	case c.Bool("json"):
		data, err := result.Encode(r)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	case c.Bool("details"):
		return report.Details(w, r)
	default:
		return report.Summary(w, r, widthOf(w))
	}
}

// conclude prints the result, and turns its verdict into an exit code unless err already gives one.
func conclude(c *cli.Context, r *play.Record, err error) error {
	err = cmp.Or(err, failure(printResult(c, r.Result)))
	if r.Saved {
		announce(r)
	}
	if err == nil && r.Result.Verdict() != result.Pass {
		return errNotPassed
	}
	return err
}

func announce(r *play.Record) {
	say("result: %s", r.Path)
	say("report: %s", play.ReportBeside(r.Path))
}
