//go:build unix

package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
)

type withBroker struct{ *testing.M }

func (m withBroker) Run() int { return brokertest.Main(m.M) }

func TestMain(m *testing.M) {
	testscript.Main(withBroker{m}, map[string]func(){"dlxbench": func() { os.Exit(Main(os.Args)) }})
}

func TestCommandsWithoutABroker(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/offline", nil)
}

func TestCommandsOnABroker(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Shared(t)
	address, err := url.Parse(cluster.URLs()[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"add_user", "tester", "hunter2"},
		{"set_permissions", "tester", ".*", ".*", ".*"},
		{"add_user", "reader", "hunter2"},
		{"set_permissions", "reader", "^$", "^$", ".*"},
	} {
		if _, err := cluster.Ctl(t.Context(), args...); err != nil {
			t.Fatal(err)
		}
	}
	runScripts(t, "testdata/broker", []string{"ADDRESS=" + address.Host, "URL=" + address.String()})
}

func TestCommandsWithTheirOwnBroker(t *testing.T) {
	t.Parallel()
	brokertest.SkipIfShort(t)
	// The installed broker is in the user's cache.
	runScripts(t, "testdata/throwaway", []string{"HOME=" + os.Getenv("HOME"), "XDG_CACHE_HOME=" + os.Getenv("XDG_CACHE_HOME")})
}

func runScripts(t *testing.T, dir string, vars []string) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, vars...)
			scenario, err := os.ReadFile("testdata/orders.yaml")
			if err != nil {
				return err
			}
			return os.WriteFile(env.WorkDir+"/orders.yaml", scenario, 0o600)
		},
		Cmds: withCommands(nil),
	})
}

type scriptCommand = func(*testscript.TestScript, bool, []string)

// withCommands adds to the commands that every script has.
func withCommands(more map[string]scriptCommand) map[string]scriptCommand {
	all := map[string]scriptCommand{
		"exits":       exits,
		"disturb":     disturb,
		"runs":        describeRuns,
		"same-start":  sameStart,
		"closed-port": closedPort,
		"no-broker":   noBroker,
	}
	maps.Copy(all, more)
	return all
}

// exits CODE COMMAND... runs a command that must exit with CODE.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	wantExit(ts, args[0], ts.Exec(args[1], args[2:]...))
}

func wantExit(ts *testscript.TestScript, want string, err error) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != want {
		ts.Fatalf("exit code %d, want %s", code, want)
	}
}

// disturb CODE TEXT=EVENT... -- COMMAND... runs a command that must exit with CODE. As each
// TEXT in turn appears on stderr, it sends the signal EVENT or, for CLOSE, closes that pipe.
func disturb(ts *testscript.TestScript, _ bool, args []string) {
	var cues []string
	command := args[1:]
	for ; command[0] != "--"; command = command[1:] {
		cues = append(cues, command[0])
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[1], command[2:]...)
	cmd.Dir, cmd.Stdout = ts.MkAbs("."), ts.Stdout()
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME", "TMPDIR", "GOCOVERDIR"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	stderr, err := cmd.StderrPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	signals := map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM, "KILL": os.Kill}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		_, _ = fmt.Fprintln(ts.Stderr(), lines.Text())
		if len(cues) == 0 {
			continue
		}
		if text, event, _ := strings.Cut(cues[0], "="); strings.Contains(lines.Text(), text) {
			cues = cues[1:]
			if event == "CLOSE" {
				ts.Check(stderr.Close())
			} else {
				ts.Check(cmd.Process.Signal(signals[event]))
			}
		}
	}
	wantExit(ts, args[0], cmd.Wait())
	if len(cues) > 0 {
		ts.Fatalf("never saw %q", cues)
	}
}

// runs FILE reads a result, checks that each ledger adds up, and prints a line for each run.
func describeRuns(ts *testscript.TestScript, _ bool, args []string) {
	r, err := result.Read(ts.MkAbs(args[0]))
	ts.Check(err)
	for _, run := range r.Runs {
		m := run.Messages
		if m.Published != m.Processed+m.Parked+m.Pending+m.Dropped+m.Refused+m.Unknown+m.Lost {
			ts.Fatalf("the ledger does not add up: %+v", m)
		}
		_, err := fmt.Fprintf(ts.Stdout(), "%s %s complete=%t published=%d parked=%d dropped=%d lost=%d\n",
			run.Variant, run.Verdict, run.Complete, m.Published, m.Parked, m.Dropped, m.Lost)
		ts.Check(err)
	}
}

// closed-port sets $CLOSED to a loopback address that nothing listens on.
func closedPort(ts *testscript.TestScript, _ bool, _ []string) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Setenv("CLOSED", listener.Addr().String())
	ts.Check(listener.Close())
}

// no-broker checks that no folder or process is left of a broker in the script's $TMPDIR.
func noBroker(ts *testscript.TestScript, _ bool, _ []string) {
	left, err := os.ReadDir(ts.Getenv("TMPDIR"))
	ts.Check(err)
	if len(left) > 0 {
		ts.Fatalf("left in $TMPDIR: %v", left)
	}
	processes, err := exec.CommandContext(context.Background(), "ps", "-A", "-ww", "-o", "args").Output()
	ts.Check(err)
	if strings.Contains(string(processes), ts.Getenv("TMPDIR")) {
		ts.Fatalf("a process still names $TMPDIR")
	}
}

// sameStart dates the runs of some results alike, since how far apart processes start depends on the machine's load.
func sameStart(ts *testscript.TestScript, _ bool, paths []string) {
	start := time.Now().UTC()
	for _, path := range paths {
		stored, err := result.Read(ts.MkAbs(path))
		ts.Check(err)
		stored.Runs[0].Started = start
		ts.Check(result.Write(ts.MkAbs(path), stored))
	}
}
