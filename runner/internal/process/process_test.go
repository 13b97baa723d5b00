//go:build unix

package process

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
)

// withChild prints its own pid and its child's.
const withChild = `trap '' HUP; sleep 30 & echo $$ $!; wait`

func shell(script string) []string { return []string{"sh", "-c", script} }

func start(t *testing.T, spec Spec) *Process {
	t.Helper()
	p, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Stop(0) })
	return p
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(15 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out before %s", what)
		}
	}
}

func awaitExit(t *testing.T, p *Process) {
	t.Helper()
	eventually(t, "the exit", func() bool { return p.Status() != "running" })
}

func firstOutput(t *testing.T, p *Process) string {
	t.Helper()
	eventually(t, "any output", func() bool { return p.Tail() != "" })
	return p.Tail()
}

// awaitState takes a process that is gone for a zombie.
func awaitState(t *testing.T, pids, want string) {
	t.Helper()
	for field := range strings.FieldsSeq(pids) {
		pid, err := strconv.Atoi(field)
		if err != nil {
			t.Fatal(err)
		}
		eventually(t, field+" is in state "+want, func() bool {
			states, err := (&ps.Process{Pid: int32(pid)}).Status()
			return slices.Contains(states, want) || err != nil && want == ps.Zombie
		})
	}
}

type writes []string

func (w *writes) Write(b []byte) (int, error) {
	*w = append(*w, string(b))
	return len(b), nil
}

func TestOutputComesInWholeLines(t *testing.T) {
	var lines []string
	var written writes
	p := start(t, Spec{
		Command: shell(`printf a; sleep 0.05; echo b; echo c >&2; printf '\nd\r\ne'; exit 3`),
		Output:  &written,
		Line:    func(line []byte) { lines = append(lines, string(line)) },
	})
	awaitExit(t, p)
	if !slices.Equal(lines, []string{"ab", "c", "", "d", "e"}) || !slices.Equal(written, writes{"ab\n", "c\n", "\n", "d\n", "e\n"}) {
		t.Errorf("lines %q, writes %q", lines, written)
	}
	if p.Status() != "exit status 3" {
		t.Errorf("status %q", p.Status())
	}
}

func TestAnOverlongLineIsSplit(t *testing.T) {
	var sizes []int
	awaitExit(t, start(t, Spec{
		Command: shell(`head -c 131072 /dev/zero; echo; echo end`),
		Line:    func(line []byte) { sizes = append(sizes, len(line)) },
	}))
	if !slices.Equal(sizes, []int{65536, 65536, 3}) {
		t.Errorf("sizes %v", sizes)
	}
}

func TestASlowReaderLosesNoOutput(t *testing.T) {
	t.Parallel()
	var last string
	awaitExit(t, start(t, Spec{Command: shell(`echo a; sleep 0.1; echo b`), Line: func(line []byte) {
		if last = string(line); last == "a" {
			time.Sleep(drainWait + 300*time.Millisecond)
		}
	}}))
	if last != "b" {
		t.Errorf("last line %q", last)
	}
}

func TestAChildThatLeftTheGroupDoesNotHoldUpTheExit(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip(err)
	}
	// The child ends by SIGPIPE when we stop reading.
	awaitExit(t, start(t, Spec{Command: shell(`setsid sh -c 'for i in $(seq 300); do echo; sleep 0.1; done' & sleep 0.3`)}))
}

func TestTailIsShortAndHarmless(t *testing.T) {
	p := start(t, Spec{Command: shell(`seq 30; printf '\033[31mred\033[0m\a\rx\377\n'`)})
	awaitExit(t, p)
	lines := strings.Split(p.Tail(), "\n")
	if len(lines) != 20 || lines[0] != "12" || lines[19] != "red??x?" {
		t.Errorf("tail %q", lines)
	}
}

func TestPasswordsAreNotInherited(t *testing.T) {
	t.Setenv("DLXBENCH_URL", "secret")
	t.Setenv("T_BROKER", "--url=AMQPS://me:secret@host/")
	t.Setenv("T_NO_USER", "amqp://:secret@host")
	t.Setenv("T_PLAIN", "amqp://me@host:5672/")
	t.Setenv("T_OWN", "inherited")
	var got []string
	awaitExit(t, start(t, Spec{Command: []string{"env"}, Env: []string{"T_OWN=amqp://a:b@proxy"}, Line: func(b []byte) {
		if line := string(b); strings.HasPrefix(line, "T_") || strings.HasPrefix(line, "DLXBENCH_") || strings.HasPrefix(line, "PYTHONUNB") {
			got = append(got, line)
		}
	}}))
	slices.Sort(got)
	if !slices.Equal(got, []string{"PYTHONUNBUFFERED=1", "T_OWN=amqp://a:b@proxy", "T_PLAIN=amqp://me@host:5672/"}) {
		t.Errorf("environment %q", got)
	}
}

func TestARelativeProgramIsFoundInDirAndNoShellReadsItsArguments(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("/bin/echo", filepath.Join(dir, "echo")); err != nil {
		t.Fatal(err)
	}
	if got := firstOutput(t, start(t, Spec{Command: []string{"./echo", "$HOME; *"}, Dir: dir})); got != "$HOME; *" {
		t.Errorf("output %q", got)
	}
}

func TestACommandThatCannotStartIsAnError(t *testing.T) {
	for _, command := range [][]string{nil, {""}, {"./missing"}, {"no-such-program"}} {
		if _, err := Start(Spec{Command: command}); err == nil {
			t.Errorf("%q started", command)
		}
	}
}

func TestNoChildOutlivesTheCommand(t *testing.T) {
	for _, c := range []struct {
		name, script string
		end          func(*Process)
		status       string
	}{
		{"exit", `sleep 30 & echo $!`, func(*Process) {}, "exit status 0"},
		{"kill", withChild, (*Process).Kill, "signal: killed"},
		{"terminate", withChild, (*Process).Terminate, "signal: terminated"},
		{"stop ignored", `trap '' TERM;` + withChild, func(p *Process) { p.Stop(50 * time.Millisecond) }, "signal: killed"},
		{"stop paused", `trap 'exit 7' TERM;` + withChild, func(p *Process) { p.Pause(); p.Stop(10 * time.Second) }, "exit status 7"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := start(t, Spec{Command: shell(c.script)})
			pids := firstOutput(t, p)
			c.end(p)
			awaitExit(t, p)
			awaitState(t, pids, ps.Zombie)
			if p.Status() != c.status {
				t.Errorf("status %q, want %q", p.Status(), c.status)
			}
		})
	}
}

func TestTerminateSparesTheChildren(t *testing.T) {
	p := start(t, Spec{Command: shell(`trap : TERM; (echo ready; sleep 1; exit 5) & wait; wait $!`)})
	firstOutput(t, p)
	p.Terminate()
	awaitExit(t, p)
	if p.Status() != "exit status 5" {
		t.Errorf("status %q", p.Status())
	}
}

func TestPauseFreezesTheChildrenToo(t *testing.T) {
	p := start(t, Spec{Command: shell(withChild)})
	pids := firstOutput(t, p)
	resume := p.Pause()
	awaitState(t, pids, ps.Stop)
	resume()
	awaitState(t, pids, ps.Sleep)
}

func TestUsageCountsChildrenWhileTheyRunAndAfter(t *testing.T) {
	p := start(t, Spec{Command: shell(`(x=$(head -c 20000000 /dev/zero | tr '\0' x); while :; do :; done) & wait`)})
	counted := func() bool {
		cpu, rss := p.Usage()
		return cpu > 200*time.Millisecond && rss > 20e6
	}
	eventually(t, "the child is counted", counted)
	p.Stop(0)
	if !counted() {
		t.Error("the child is forgotten after the exit")
	}
}

func TestTheGroupEndsWhenTheHarnessIsKilled(t *testing.T) {
	if mode := os.Getenv("PROCESS_TEST_HARNESS"); mode != "" {
		p := start(t, Spec{Command: shell(withChild)})
		pids := firstOutput(t, p)
		if mode == "paused" {
			p.Pause()
		}
		fmt.Println(pids)
		<-p.Exited()
		return
	}
	for _, mode := range []string{"running", "paused"} {
		harness := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		harness.Env = append(os.Environ(), "PROCESS_TEST_HARNESS="+mode)
		out, err := harness.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := harness.Start(); err != nil {
			t.Fatal(err)
		}
		pids, err := bufio.NewReader(out).ReadString('\n')
		_ = harness.Process.Kill()
		_ = harness.Wait()
		if err != nil {
			t.Fatal(err)
		}
		awaitState(t, pids, ps.Zombie)
	}
}
