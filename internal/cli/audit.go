package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/audit"
	"dlxbench/internal/judge"
	"dlxbench/internal/notation"
	"dlxbench/internal/play"
	"dlxbench/result"
	"dlxbench/scenarios"
)

const (
	auditName = "audit"
	queueFlag = "queue"
)

func auditCommand(shutdown *shutdown) *cli.Command {
	flags := sessionFlags(
		&cli.StringFlag{Name: queueFlag, Usage: "audit COMMAND, which takes from the queue `NAME`"},
		&cli.StringFlag{Name: "template", Usage: "send bodies like `FILE`, with ${id} where an id belongs"},
		&cli.StringFlag{Name: "done", Usage: "take this `PROOF` of processing: dependency, ack, log:TEXT or publish:EXCHANGE", DefaultText: "dependency if it is called, else ack"},
		&cli.StringSliceFlag{Name: "trial", Usage: "play only the trial `NAME`, and those that it is fitted to; repeat it for several"},
		&cli.StringSliceFlag{Name: "allow", Usage: "do not fail for the finding `CODE`; repeat it for several"},
		&cli.StringFlag{Name: "budget", Value: "3m", Usage: "let one trial wait this `TIME` for retries"},
		&cli.BoolFlag{Name: "expand", Usage: "print the trials as scenarios, and play nothing", DisableDefaultText: true},
		&cli.StringSliceFlag{Name: versionFlag, Usage: "play on a throwaway broker of version `V`"},
	)
	return &cli.Command{
		Name:      auditName,
		Usage:     "find how your own consumer loses messages",
		ArgsUsage: "SCENARIO | --queue NAME -- COMMAND...",
		Description: `Puts one service through poison, an outage, a crash at each step, SIGTERM and
a lost connection. The service reads its broker's URL from AMQP_URL.

Examples:
  dlxbench audit --queue orders --template order.json -- python3 worker.py
  dlxbench audit service.yaml --allow-exec
  dlxbench audit service.yaml --allow-exec --trial crash-points --expand`,
		Flags:  slices.DeleteFunc(flags, func(f cli.Flag) bool { return f.Names()[0] == "time-scale" }),
		Action: func(c *cli.Context) error { return auditService(c, shutdown) },
	}
}

func auditService(c *cli.Context, shutdown *shutdown) error {
	file, err := auditedFile(c)
	if err != nil {
		return err
	}
	s, err := sessionOf(c, shutdown, file)
	if err != nil {
		return err
	}
	a, err := newAudit(s)
	if err != nil {
		return err
	}
	if c.Bool("expand") {
		_, err := io.WriteString(c.App.Writer, a.Expand())
		return failure(err)
	}
	turnOf := func(plan *scenarios.Plan) play.Turn {
		return play.Turn{Plan: plan, Label: plan.Variant, Heading: &result.Run{Variant: plan.Variant}}
	}
	s.outlook = "each trial takes a few seconds, and as long again as the service's retries, up to " + s.String("budget")
	return s.conduct([]play.Turn{turnOf(a.Next())}, nil, func(ctx context.Context, p play.Player, _ int) error {
		note := func(r *result.Result) { r.Audit = a.Outcome() }
		note(p.Record.Result)
		for plan := a.Next(); plan != nil; plan = a.Next() {
			run, err := p.Play(ctx, turnOf(plan), nil)
			if run == nil {
				return err
			}
			line := a.Record(run)
			say("%s: %s; %s", line.Name, line.Verdict, line.Says)
			if err = cmp.Or(err, p.Record.Change(note)); err != nil {
				return err
			}
		}
		return p.Record.Change(note)
	})
}

func newAudit(s *session) (*audit.Audit, error) {
	if len(s.versions) > 1 {
		return nil, fmt.Errorf("--%s: audit on one version at a time", versionFlag)
	}
	budget, err := notation.Duration(s.String("budget"))
	if err != nil || budget < time.Second || budget > 24*time.Hour {
		return nil, fmt.Errorf("--budget: %q is not a time from 1s to 24h; write one such as 10m", s.String("budget"))
	}
	plans, err := s.file.Plans(scenarios.Options{
		Variants: s.StringSlice("variant"), Set: s.StringSlice("set"), Nodes: s.nodes,
		AllowExec: s.Bool(allowExecFlag) || s.IsSet(queueFlag) || s.Bool("expand"),
	})
	if err != nil {
		return nil, err
	}
	if len(plans) > 1 {
		return nil, fmt.Errorf("the scenario has %d variants; choose one, as in --variant %s", len(plans), plans[0].Variant)
	}
	for _, code := range s.StringSlice("allow") {
		if !slices.Contains(judge.FindingCodes(), code) {
			return nil, fmt.Errorf("--allow: %q is not the code of a finding; write one as the card shows it, such as %s", code, result.PoisonDropped)
		}
		plans[0].Allow = append(plans[0].Allow, code)
	}
	return audit.New(plans[0], audit.Options{Trials: s.StringSlice("trial"), Budget: budget, OwnBroker: s.nodes > 0})
}

// auditedFile is the scenario that was named, or else the one that the flags and the command stand for.
func auditedFile(c *cli.Context) (*scenarios.File, error) {
	if !c.IsSet(queueFlag) {
		if c.IsSet("template") || c.IsSet("done") || c.NArg() > 1 {
			return nil, errors.New("name the queue that the command takes from, as in: dlxbench audit --queue orders -- python3 worker.py")
		}
		return loadOperand(c)
	}
	if c.NArg() == 0 {
		return nil, errors.New("give the command that starts the service after --, as in: dlxbench audit --queue orders -- python3 worker.py")
	}
	type service struct {
		Command []string        `json:"command"`
		Queue   string          `json:"queue"`
		Done    json.RawMessage `json:"done"`
	}
	type publisher struct {
		To           string            `json:"to"`
		Rate         int               `json:"rate"`
		Messages     int               `json:"messages"`
		Template     string            `json:"template,omitempty"`
		TemplateFile string            `json:"template_file,omitempty"`
		Properties   map[string]string `json:"properties,omitempty"`
	}
	done, err := doneAsJSON(c.String("done"))
	if err != nil {
		return nil, err
	}
	sender := publisher{To: c.String(queueFlag), Rate: 1, Messages: 1, TemplateFile: c.String("template")}
	if sender.TemplateFile == "" {
		sender.Template = `{"id": "${id}"}`
	}
	if sender.TemplateFile == "" || strings.EqualFold(filepath.Ext(sender.TemplateFile), ".json") {
		sender.Properties = map[string]string{"content_type": "application/json"}
	}
	data, err := json.Marshal(struct {
		Name       string               `json:"name"`
		Services   map[string]service   `json:"services"`
		Publishers map[string]publisher `json:"publishers"`
	}{"audit", map[string]service{"worker": {c.Args().Slice(), sender.To, done}}, map[string]publisher{"trial": sender}})
	if err != nil {
		return nil, err
	}
	return scenarios.Parse("the command line", data)
}

func doneAsJSON(flag string) ([]byte, error) {
	switch by, text, hasText := strings.Cut(cmp.Or(flag, string(scenarios.ByAck)), ":"); scenarios.Proof(by) {
	case scenarios.ByAck, scenarios.ByDependency:
		if !hasText {
			return json.Marshal(by)
		}
	case scenarios.ByLog, scenarios.ByPublish:
		if hasText {
			return json.Marshal(map[string]string{by: text})
		}
	}
	return nil, fmt.Errorf("--done: %q is no proof; write dependency, ack, log:TEXT or publish:EXCHANGE", flag)
}
