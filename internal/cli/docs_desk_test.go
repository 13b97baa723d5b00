//go:build unix

package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v2"
	"go.yaml.in/yaml/v4"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"dlxbench/internal/broker"
	"dlxbench/scenarios"
)

// desk is a reader's folder, with the files of a clone that the manual's commands read.
// It runs no program but dlxbench, and that only against the test's broker.
type desk struct {
	*testing.T
	folder, url string
	orders      string
	env         []string
}

func newDesk(t *testing.T, url string) desk {
	d := desk{T: t, folder: t.TempDir(), url: url}
	d.env = []string{"PWD=" + d.folder, "HOME=" + d.folder, "TMPDIR=" + t.TempDir(), "URL=" + url, urlVariable + "=" + url}
	d.must(os.Mkdir(filepath.Join(d.folder, "examples"), 0o700), "examples")
	d.orders = d.copy("examples/orders.yaml")
	d.copy("examples/definitions.json")
	return d
}

func (d desk) must(err error, about any) {
	d.Helper()
	if err != nil {
		d.Fatalf("%v: %v", about, err)
	}
}

func (d desk) save(name, content string) {
	d.must(os.WriteFile(filepath.Join(d.folder, name), []byte(content), 0o600), name)
}

// copy brings a file of the repository to the desk, and returns its content.
func (d desk) copy(name string) string {
	content, err := os.ReadFile(filepath.Join("../..", name))
	d.must(err, name)
	d.save(name, string(content))
	return string(content)
}

// follow saves a page's scenarios, and then runs its commands in order.
func (d desk) follow(page manualPage) {
	var scripts []string
	for _, block := range page.blocks {
		switch block.language {
		case "yaml":
			scripts = append(scripts, d.readYAML(block)...)
		case "sh":
			scripts = append(scripts, block.text)
		case "console":
			command, want, _ := strings.Cut(block.text, "\n")
			if got := d.runScript(strings.TrimPrefix(command, "$ ")); !strings.Contains(got, want) {
				d.Errorf("line %d: %s prints something else:\n%s", block.line, command, got)
			}
		case "text", "json":
		default:
			d.Errorf("line %d: mark the block as sh, console, yaml or text, so that this test knows what to do with it", block.line)
		}
	}
	for _, span := range page.spans {
		if words := strings.Fields(span); len(words) > 2 && dlxbenchName.MatchString(words[0]) && !placeholder.MatchString(span) && !strings.HasPrefix(words[2], "-") {
			scripts = append(scripts, span)
		}
	}
	for _, script := range scripts {
		d.runScript(script)
	}
}

// readYAML returns the commands of a CI workflow. Anything else is a scenario, which is saved
// under its name and checked; the keys of a fragment replace those of examples/orders.yaml.
func (d desk) readYAML(block fencedBlock) (scripts []string) {
	var document struct {
		Name       string
		Publishers yaml.Node
		Jobs       map[string]struct{ Steps []struct{ Run string } }
	}
	d.must(yaml.Unmarshal([]byte(block.text), &document), block.text)
	for _, job := range slices.Sorted(maps.Keys(document.Jobs)) {
		for _, step := range document.Jobs[job].Steps {
			scripts = append(scripts, step.Run)
		}
	}
	if len(scripts) > 0 {
		return scripts
	}
	if document.Publishers.IsZero() {
		keys := map[string]yaml.Node{}
		d.must(cmp.Or(yaml.Unmarshal([]byte(d.orders), &keys), yaml.Unmarshal([]byte(block.text), &keys)), block.text)
		whole, err := yaml.Marshal(keys)
		d.must(err, block.text)
		block.text = string(whole)
	}
	name := cmp.Or(document.Name, fmt.Sprint("line-", block.line)) + ".yaml"
	d.save(name, block.text)
	d.execute([]string{"dlxbench", "check", name})
	return nil
}

// runScript takes each simple command once, wherever it stands, and returns what they printed.
func (d desk) runScript(script string) (printed string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	d.must(err, script)
	shell := &expand.Config{
		Env:       expand.ListEnviron(d.env...),
		ReadDir2:  os.ReadDir,
		CmdSubst:  func(w io.Writer, _ *syntax.CmdSubst) error { _, err := io.WriteString(w, "1"); return err },
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return os.DevNull, nil },
	}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			args, err := expand.Fields(shell, call.Args...)
			d.must(err, script)
			output, ran := d.runCommand(args)
			printed += output
			for _, redirect := range statement.Redirs {
				if name := redirect.Word.Lit(); ran && redirect.Op == syntax.RdrOut && redirect.N == nil && filepath.Base(name) == name {
					d.save(name, output)
				}
			}
		}
		return true
	})
	return printed
}

func (d desk) runCommand(args []string) (output string, ran bool) {
	line := strings.Join(args, " ")
	d.must(checkNames(line), line)
	obstacle := "another program"
	if len(args) > 0 && dlxbenchName.MatchString(args[0]) {
		args, obstacle = d.shorten(args)
	}
	if obstacle != "" {
		d.Logf("not run (%s): %s", obstacle, line)
		return "", false
	}
	return d.execute(args), true
}

// shorten fits a command to the test's broker and time, or says why it cannot run here.
func (d desk) shorten(args []string) (_ []string, obstacle string) {
	for i, arg := range args {
		if strings.HasPrefix(arg, "--url=") {
			args[i] = "--url=" + d.url
		} else if i > 0 && args[i-1] == "--url" {
			args[i] = d.url
		}
	}
	c, err := parseOnly(args)
	d.must(err, args)
	switch {
	case c == nil:
		return args, ""
	case c.Command.Name == "broker":
		return nil, "runs for ever"
	case c.Command.Name == "audit":
		return nil, "needs the user's service"
	case c.Command.Name == "capacity":
		// A poison loop fails at any rate, which ends the search after one trial.
		args = append(args, "--set", "consumers.workers.strategy=requeue", "--set", "checks=null")
	case c.Command.Name == "tune":
		return append(args, "--time-scale", "20"), ""
	case c.Command.Name != "run":
		return args, ""
	}
	length, obstacle := d.survey(c)
	if obstacle != "" {
		return nil, obstacle
	}
	set := func(flag, value string) {
		if i := slices.Index(args, "--"+flag); i >= 0 {
			args = slices.Delete(args, i, i+2)
		}
		args = append(args, "--"+flag, value)
	}
	set("time-scale", fmt.Sprint(max(1, int(length/(500*time.Millisecond)))))
	for flag, value := range map[string]string{"repeat": "1", "metrics": "127.0.0.1:0", startAtFlag: "1"} {
		if c.IsSet(flag) {
			set(flag, value)
		}
	}
	return args, ""
}

// survey validates a command's scenario as it is written, and returns how long its publishers send, or why it cannot run here.
func (d desk) survey(c *cli.Context) (length time.Duration, obstacle string) {
	name := c.Args().First()
	if _, err := os.Lstat(filepath.Join(d.folder, name)); err == nil {
		name = filepath.Join(d.folder, name)
	}
	file, err := scenarios.Load(name)
	d.must(err, name)
	_, err = brokerVersions(c)
	d.must(err, name)
	options := scenarios.Options{Variants: c.StringSlice("variant"), Set: c.StringSlice("set"), AllowExec: c.Bool(allowExecFlag)}
	_, refusedOnSharedBroker := file.Plans(options)
	options.Nodes = broker.MaxNodes
	plans, err := file.Plans(options)
	d.must(err, name)
	for _, plan := range plans {
		length = max(length, plan.Length())
		if len(plan.Services) > 0 {
			obstacle = "needs the reader's service"
		}
	}
	d.must(scenarios.CheckTimeScale(c.Float64("time-scale")), name)
	if refusedOnSharedBroker != nil || c.IsSet(versionFlag) || c.IsSet(nodesFlag) {
		obstacle = "needs its own broker"
	}
	return length, obstacle
}

// execute accepts either verdict, since a busy machine may fail a timing check.
func (d desk) execute(args []string) string {
	var stdout, stderr bytes.Buffer
	ctx, cancel := context.WithTimeout(d.Context(), 2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "dlxbench", args[1:]...)
	command.Dir, command.Env, command.Stdout, command.Stderr = d.folder, d.env, &stdout, &stderr
	err := command.Run()
	if code := command.ProcessState.ExitCode(); code != exitPass && code != exitNotPassed {
		d.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return stdout.String()
}
